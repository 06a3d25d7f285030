#include "harness/check/source_file.hpp"

#include <regex>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/targets/host.hpp"

namespace warpsmith {
namespace {

std::string read_text(const fs::path& path) {
  std::string text = replace_all(read_file(path, kMaxSourceBytes), "\r\n", "\n");
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (contains(text, std::string_view("\0", 1)))
    throw UsageError(path.string() + " holds a NUL byte; save it as UTF-8 text");
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

/// Compilers get the text under another name, and this makes their messages name the user's file.
std::string line_directive(const fs::path& path, size_t line) {
  std::string name = printable(path.filename().string());
  std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, name);
}

/// One entry of the preprocessor into a file.
struct Inclusion {
  fs::path path;
  bool users = true;
  std::map<size_t, size_t> children{};  ///< By the line that includes each.
};

/// From the line markers of a preprocessor's output. The first is the source itself.
std::vector<Inclusion> inclusions_in(const std::string& output, std::span<const fs::path> folders) {
  static const std::regex marker(R"re(# (\d{1,9}) "(.*)" ([12])( \d)*)re");
  std::vector<Inclusion> all{{}};
  std::vector<size_t> open{0};
  for (const std::string& line : split(output, '\n')) {
    std::smatch match;
    if (!line.starts_with("# ") || line.size() > 2000 || !std::regex_match(line, match, marker)) continue;
    if (match[3] == "1") {
      const bool users =
          all[open.back()].users && !match[4].matched && !match[2].str().starts_with('<') && !folders.empty();
      open.push_back(all.size());
      all.push_back({match[2].str(), users});
    } else if (open.size() > 1) {
      const size_t left = open.back();
      open.pop_back();
      if (all[left].users) all[open.back()].children[std::stoul(match[1]) - 1] = left;
    }
  }
  return all;
}

// NOLINTNEXTLINE(misc-no-recursion): preprocessors limit the depth.
std::string splice(std::span<const Inclusion> all, size_t index, const std::string& text, const fs::path& name) {
  static const std::regex include(R"re(\s*#\s*include\s*[<"](?:\.\.?/)*([^>"]+)[>"].*)re");
  static const std::regex once(R"(\s*#\s*pragma\s+once\b.*)");
  std::string out;
  size_t number = 0;
  for (const std::string& line : split(text, '\n')) {
    std::smatch match;
    const bool directive = line.size() < 1000 && trim(line).starts_with('#');
    auto is_named = [&](const Inclusion& one) {
      return one.users && one.path.string().ends_with("/" + match[1].str());
    };
    if (const auto child = all[index].children.find(++number); child != all[index].children.end()) {
      const fs::path& header = all[child->second].path;
      out += line_directive(header, 1) + splice(all, child->second, read_text(header), header) +
             line_directive(name, number + 1);
    } else {
      // The preprocessor has passed over a header that it had read before.
      const bool spent = directive && (std::regex_match(line, once) ||
                                       (std::regex_match(line, match, include) && std::ranges::any_of(all, is_named)));
      out += (spent ? "" : line) + "\n";
    }
    if (out.size() > kMaxSourceBytes)
      throw UsageError("the source with its headers is over 8 MiB; leave the toolkit's own folder out of --include");
  }
  return out;
}

std::string self_contained(const Lab& lab, const Case& subject, const std::string& source) {
  static const std::regex own_name(R"re(#line 1 "(.*)"\n)re");
  const std::string first = source.substr(0, source.find('\n') + 1);
  std::smatch match;
  if (!contains(source, "include") || !std::regex_match(first, match, own_name)) return source;
  const std::string text = source.substr(first.size());
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / "source.cpp", text);
  std::vector<std::string> argv = lab.host_flags(subject);
  argv.insert(argv.begin(), {usual_host_compiler(), "-E", "-w", "-D__CUDACC__",
                             fmt::format("-D__CUDA_ARCH__={}0", lab.arch().number), "source.cpp"});
  // It may stumble over the toolkit's headers, and still says which files it has read.
  const Exit exit = lab.sandbox().run({.arguments = tool(argv), .scratch = scratch.path()});
  return first + splice(inclusions_in(exit.output, subject.include_folders), 0, text, match[1].str());
}

}  // namespace

bool is_ptx_file(const fs::path& path) { return path.extension() == ".ptx" || path.extension() == ".PTX"; }

Case read_source(std::span<const std::string> paths, std::span<const std::string> include_folders) {
  if (paths.size() > kMaxParts) throw UsageError(fmt::format("a source has at most {} files", kMaxParts));
  if (paths.size() > 1 && std::ranges::any_of(paths, is_ptx_file)) throw UsageError("a .ptx file is checked by itself");
  // Each level may fuse multiplies and adds in other places, and rightly give other bits.
  Case subject{.source = {}, .kernel = "k", .needs = {.no_contraction = true}};
  auto search = [&](const fs::path& folder) {
    if (std::ranges::count(subject.include_folders, folder) == 0) subject.include_folders.push_back(folder);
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

Case with_headers_inside(const Lab& lab, Case subject) {
  std::vector<std::string> files = subject.files();
  for (std::string& file : files) file = self_contained(lab, subject, file);
  subject.set_files(std::move(files));
  subject.include_folders.clear();
  return subject;
}

}  // namespace warpsmith
