#include "harness/check/own_headers.hpp"

#include <regex>

#include "harness/check/source_file.hpp"
#include "harness/support/errors.hpp"
#include "harness/targets/host.hpp"

namespace warpsmith {
namespace {

/// Preprocessors stop at the same depth.
constexpr size_t kDeepestInclude = 200;

/// One entry of the preprocessor into a file.
struct Inclusion {
  fs::path path;
  bool users = true;
  std::map<size_t, size_t> children{};  ///< By the line that includes each.
};

/// From the line markers of a preprocessor's output. The first is the source itself.
std::vector<Inclusion> inclusions_in(const std::string& output) {
  static const std::regex marker(R"re(# (\d{1,9}) "(.*)" ([12])( \d)*)re");
  std::vector<Inclusion> all{{}};
  std::vector<size_t> open{0};
  for (const std::string& line : split(output, '\n')) {
    std::smatch match;
    if (!line.starts_with("# ") || line.size() > 2000 || !std::regex_match(line, match, marker)) continue;
    if (match[3] == "1") {
      const bool users = all[open.back()].users && !match[4].matched && !match[2].str().starts_with('<');
      if (open.size() > kDeepestInclude) throw UsageError("the source's includes are nested too deep");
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

// NOLINTNEXTLINE(misc-no-recursion): kDeepestInclude bounds it.
std::string splice(std::span<const Inclusion> all, size_t index, const std::string& text, const fs::path& name,
                   const HeaderReader& read) {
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
      out += line_directive(header, 1) + splice(all, child->second, read(header), header, read) +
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
  return first + splice_headers(text, match[1].str(), exit.output, read_text);
}

}  // namespace

std::string splice_headers(const std::string& text, const fs::path& name, const std::string& preprocessed,
                           const HeaderReader& read) {
  return splice(inclusions_in(preprocessed), 0, text, name, read);
}

Case with_headers_inside(const Lab& lab, Case subject) {
  std::vector<std::string> files = subject.files();
  for (std::string& file : files) file = self_contained(lab, subject, file);
  subject.set_files(std::move(files));
  subject.as_users().include_folders.clear();
  return subject;
}

}  // namespace warpsmith
