#include "harness/corpus/given_corpus.hpp"

#include "harness/compilers/refusal.hpp"
#include "harness/corpus/batches.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/languages.hpp"
#include "harness/languages/users_ptx.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// Of a kernel's symbol in the name of its program's file.
constexpr size_t kLongestSymbolShown = 100;

struct KernelInFile {
  fs::path file;
  std::string symbol;
  fs::path name;
  TakenKernel taken{};
};

/// A kernel that ptxas refuses is the user's mistake, and must not come up later as a bug.
std::string why_unfit(const Lab& lab, const ProgramPtr& program) {
  const Case subject = make_case(program);
  if (auto lack = lacks(lab, subject)) return *lack + "; see --arch and --toolkit";
  const Outcome outcome = lab.build(make_unit({&subject}), lab.compiler().witness(), kCampaignTrial).outcome;
  return outcome.failed_as(Kind::CompilerReject) ? "ptxas refuses it: " + refusal_words(outcome.log) : "";
}

}  // namespace

GivenCorpus::GivenCorpus(const Lab& lab, const fs::path& folder, const Announce& announce)
    : folder_(folder), files_(corpus_files(folder)) {
  auto is_foreign = [](const fs::path& file) {
    return file.extension() == ".ptx" && language_of_file(file) == nullptr;
  };
  std::vector<fs::path> modules;
  std::ranges::copy_if(files_, std::back_inserter(modules), is_foreign);
  if (modules.empty()) return;
  std::erase_if(files_,
                [](const fs::path& file) { return file.extension() != ".wsp" && language_of_file(file) == nullptr; });
  take_kernels(lab.for_source(kPtxSource), modules, announce);
}

void GivenCorpus::take_kernels(const Lab& lab, std::span<const fs::path> modules, const Announce& announce) {
  std::vector<KernelInFile> kernels;
  for (const fs::path& file : modules) {
    try {
      const std::vector<std::string> symbols = kernels_in_ptx(read_program_text(file));
      if (symbols.empty()) left_out_[file] = "it has no kernel that warpsmith can read";
      for (size_t n = 0; const std::string& symbol : symbols) {
        const std::string tag = symbol.size() > kLongestSymbolShown ? fmt::format("#{}", ++n) : "#" + symbol;
        kernels.push_back({file, symbol, file.string() + (symbols.size() > 1 ? tag : "")});
      }
    } catch (const UsageError& error) {
      left_out_[file] = error.what();
    }
  }
  announce(fmt::format("making up launches for {} in {} under {}", counted(kernels.size(), "kernel"),
                       counted(modules.size(), "PTX file"), folder_.string()));
  const fs::path& place = taken_.emplace().path();
  auto path_in_place = [&](const KernelInFile& kernel) { return kernel.name.lexically_relative(folder_); };
  Ticker ticker(announce, "made", kernels.size());
  parallel_for(kernels.size(), lab.cores().count(), [&](size_t i) {
    TakenKernel& taken = kernels[i].taken;
    if (lab.sandbox().cancelled()) throw Cancelled();
    taken = take_ptx_kernel(read_program_text(kernels[i].file), kernels[i].symbol);
    if (taken.program) taken.obstacle = why_unfit(lab, taken.program);
    if (taken.obstacle.empty()) write_scratch_files(place, {{path_in_place(kernels[i]), taken.program->text()}});
    taken.program.reset();
    ticker.add(1);
  });

  std::set<fs::path> useful;
  size_t count = 0;
  size_t made_exact = 0;
  for (const KernelInFile& kernel : kernels) {
    if (!kernel.taken.obstacle.empty()) {
      left_out_[kernel.name] = kernel.taken.obstacle;
      continue;
    }
    useful.insert(kernel.file);
    ++count;
    made_exact += kernel.taken.made_exact ? 1 : 0;
    files_.push_back(place / path_in_place(kernel));
    if (!kernel.taken.compared) uncompared_.push_back(files_.back());
  }
  announce(fmt::format(
      "took {} of {}, from {} of {}; {} with exact instructions for approximate ones, {} with no output to compare",
      count, counted(kernels.size(), "kernel"), useful.size(), counted(modules.size(), "PTX file"), made_exact,
      uncompared_.size()));
}

std::vector<std::string> GivenCorpus::left_out_lines() const {
  std::vector<std::string> lines;
  lines.reserve(left_out_.size());
  for (const auto& [name, why] : left_out_) lines.push_back(printable(name.string() + ": " + why, 1000));
  return lines;
}

std::string GivenCorpus::as_given(const std::string& text) const {
  return taken_ ? replace_all(text, (taken_->path() / "").string(), (folder_ / "").string()) : text;
}

}  // namespace warpsmith
