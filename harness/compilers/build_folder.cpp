#include "harness/compilers/build_folder.hpp"

#include <fmt/format.h>

namespace warpsmith {

std::vector<std::string> source_names(size_t count) {
  std::vector<std::string> names{"kernel.cu"};
  for (size_t i = 1; i < count; ++i) names.push_back(part_file(i));
  return names;
}

std::vector<std::string> fill_build_folder(const fs::path& folder, const BuildRequest& request) {
  std::vector<std::string> arguments = source_names(request.sources.size());
  for (size_t i = 0; i < request.sources.size(); ++i) write_scratch_file(folder / arguments[i], request.sources[i]);
  for (size_t i = 0; i < request.include_folders.size(); ++i) {
    const std::string link = fmt::format("include{}", i);
    fs::create_directory_symlink(request.include_folders[i], folder / link);
    arguments.push_back("-I" + link);
  }
  if (!request.runtime.empty()) {
    // The runtime finds its own libraries from its folder, and nvcc cannot take every name of one.
    fs::create_directory_symlink(request.runtime.parent_path(), folder / "runtime");
    arguments.insert(arguments.end(), {"-Lruntime", "-l" + request.runtime.stem().string().substr(3)});
  }
  return arguments;
}

}  // namespace warpsmith
