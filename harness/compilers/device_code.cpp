#include "harness/compilers/device_code.hpp"

#include <set>

#include "generator/core/text.hpp"
#include "generator/ptx/form/entries.hpp"
#include "harness/compilers/build_folder.hpp"
#include "harness/support/elf.hpp"

namespace warpsmith {
namespace {

/// A file's id starts with a hash of its path, as in "_742bdceb_9_kernel_cu_main".
constexpr size_t kPathHashLength = 9;

/// Empty unless nvcc has kept exactly one such file of the source.
std::string kept_file(const fs::path& folder, const fs::path& source, const char* extension) {
  const std::vector<fs::path> files = matching_paths(folder, source.stem().string() + ".*" + extension);
  return files.size() == 1 ? read_file(files[0], size_t{1} << 30) : "";
}

std::set<std::string> kernel_symbols(std::string_view ptx) {
  std::set<std::string> symbols;
  for (const ptx::Entry& entry : ptx::entries_of(ptx).kernels) symbols.insert(entry.name);
  return symbols;
}

/// The PTX with the names under which the host's code asks for its kernels and variables. Nothing if they differ in
/// more than the path of the build.
std::optional<std::string> with_names_of(const DeviceCode& host, const std::string& source, std::string ptx) {
  const std::string mark = fmt::format("_{}_{}_", source.size(), replace_all(source, ".", "_"));
  for (size_t at = kPathHashLength; (at = ptx.find(mark, at)) != std::string::npos; at += mark.size()) {
    ptx.replace(at - kPathHashLength, kPathHashLength, host.id, 0, kPathHashLength);
    if (ptx.compare(at - kPathHashLength, host.id.size(), host.id) != 0) return std::nullopt;
  }
  return kernel_symbols(ptx) == kernel_symbols(host.ptx) ? std::optional(std::move(ptx)) : std::nullopt;
}

/// An image says its own size, so a shorter one can lie where a longer one has lain.
bool overwrite_image(std::string& executable, const std::string& old_image, std::string image) {
  const size_t at = executable.find(old_image);
  if (at == std::string::npos || at != executable.rfind(old_image) || image.size() > old_image.size()) return false;
  image.resize(old_image.size());
  executable.replace(at, image.size(), image);
  return true;
}

}  // namespace

void collect_device_code(Build& build, const fs::path& folder, size_t sources) {
  std::vector<DeviceCode> all;
  std::string machine_code;
  for (const std::string& source : source_names(sources)) {
    all.push_back({kept_file(folder, source, "module_id"), kept_file(folder, source, "ptx"),
                   kept_file(folder, source, "fatbin")});
    const std::string cubin = kept_file(folder, source, "cubin");
    if (all.back().ptx.empty() || all.back().image.empty() || cubin.empty()) return;
    for (const ElfSection& section : elf_sections(cubin)) {
      // A note holds the command line.
      if (!section.name.starts_with(".note"))
        machine_code += fmt::format("{} {} {}\n{}", section.name, section.size, section.info, section.contents);
    }
  }
  build.device_code = std::move(all);
  build.machine_code = std::move(machine_code);
}

std::optional<Build> replace_device_code(const NvccRun& run, const BuildRequest& request, const Build& host,
                                         const Build* front) {
  const std::vector<std::string> sources = source_names(request.sources.size());
  if (host.device_code.size() != sources.size()) return std::nullopt;
  // A failure is left to a build in full, which is what users do. But a hang is not waited out twice.
  auto given_up = [](const Build& failed) {
    return failed.outcome.failed_as(Kind::CompilerHang) ? std::optional(failed) : std::nullopt;
  };
  const TemporaryFolder scratch;
  const bool has_ptx = front != nullptr && front->device_code.size() == sources.size();
  Build first;
  if (!has_ptx) {
    BuildRequest for_device = request;
    for_device.runtime.clear();
    std::vector<std::string> arguments = fill_build_folder(scratch.path(), for_device);
    arguments.emplace_back("-ptx");
    first = run(scratch.path(), Product::Ptx, arguments);
    if (!first.ok()) return given_up(first);
  }
  std::vector<std::string> arguments{"-fatbin", "--keep"};
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto ptx = with_names_of(host.device_code[i], sources[i],
                                   has_ptx ? front->device_code[i].ptx : kept_file(scratch.path(), sources[i], "ptx"));
    if (!ptx) return std::nullopt;
    write_scratch_file(scratch.path() / arguments.emplace_back(fs::path(sources[i]).replace_extension("ptx")), *ptx);
  }
  Build made = run(scratch.path(), Product::Program, arguments);
  if (!made.ok()) return given_up(made);
  made.cpu_seconds += first.cpu_seconds;
  collect_device_code(made, scratch.path(), sources.size());
  if (made.device_code.empty()) return std::nullopt;
  made.code.cubin = host.code.cubin;
  for (size_t i = 0; i < sources.size(); ++i) {
    made.code.ptx += made.device_code[i].ptx;
    // The emulated runtime gets the PTX by itself.
    if (request.runtime.empty() &&
        !overwrite_image(made.code.cubin, host.device_code[i].image, made.device_code[i].image))
      return std::nullopt;
  }
  return made;
}

}  // namespace warpsmith
