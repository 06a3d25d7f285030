#include "harness/check/source_file.hpp"

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

std::string read_text(const fs::path& path) {
  std::string text = replace_all(read_file(path, kMaxSourceBytes), "\r\n", "\n");
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (contains(text, std::string_view("\0", 1)))
    throw UsageError(path.string() + " holds a NUL byte; save it as UTF-8 text");
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

std::string line_directive(const fs::path& path, size_t line) {
  std::string name = printable(path.filename().string());
  std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, name);
}

bool is_ptx_file(const fs::path& path) { return path.extension() == ".ptx" || path.extension() == ".PTX"; }

Case read_source(std::span<const std::string> paths, std::span<const std::string> include_folders) {
  if (paths.size() > kMaxParts) throw UsageError(fmt::format("a source has at most {} files", kMaxParts));
  if (paths.size() > 1 && std::ranges::any_of(paths, is_ptx_file)) throw UsageError("a .ptx file is checked by itself");
  // Each level may fuse multiplies and adds in other places, and rightly give other bits.
  Case subject{.source = {}, .kernel = "k", .needs = {.no_contraction = true}};
  if (is_ptx_file(paths[0])) subject.format = &kPtxSource;
  auto search = [&](const fs::path& folder) {
    std::vector<fs::path>& folders = subject.as_users().include_folders;
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  };
  std::vector<std::string> files;
  for (const fs::path path : paths) {
    const std::string text = read_text(path);
    files.push_back(is_ptx_file(path) ? text : line_directive(path, 1) + text);
    subject.needs.int128 = subject.needs.int128 || contains(text, "__int128") || contains(text, "#include");
    search(fs::canonical(fs::absolute(path).parent_path()));
  }
  for (const std::string& folder : include_folders) {
    if (!fs::is_directory(folder)) throw UsageError("--include " + folder + " is no folder");
    search(fs::canonical(folder));
  }
  subject.set_files(std::move(files));
  return subject;
}

}  // namespace warpsmith
