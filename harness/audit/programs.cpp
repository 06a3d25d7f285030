#include "harness/audit/programs.hpp"

#include <map>

#include "harness/lab/offer.hpp"

namespace warpsmith {

std::vector<fs::path> program_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.emplace_back(path);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".wsp") files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

u64 AuditedPrograms::each_batch(const Lab& lab, u64 size,
                                const std::function<void(const Lab&, const NamedCases&, u64)>& visit) const {
  std::atomic<u64> invalid = 0;
  parallel_for((count() + size - 1) / size, lab.cores().count(), [&](size_t n) {
    std::map<const SourceFormat*, NamedCases> batches;
    for (u64 i = n * size; i < std::min(count(), (n + 1) * size); ++i) {
      const ProgramPtr made =
          files.empty() ? mix_for(mixes, n).generate(first_seed + i, lab.platform()) : read_program(files[i]);
      invalid += made ? 0 : 1;
      if (!made) continue;
      NamedCases& batch = batches[&made->language().source];
      batch.cases.push_back(make_case(made));
      batch.names.push_back(files.empty() ? fmt::format("seed {}", first_seed + i) : files[i].string());
    }
    for (const auto& [format, batch] : batches) visit(lab_for(lab, *format), batch, n);
  });
  return invalid;
}

}  // namespace warpsmith
