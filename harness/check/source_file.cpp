#include "harness/check/source_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <regex>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {
namespace {

/// Words a thread, where nothing gives a buffer's size.
constexpr size_t kSpareWords = 64;
constexpr size_t kMaxSourceBytes = size_t{8} << 20;
constexpr size_t kMaxIncludeDepth = 50;
constexpr size_t kMaxIncludes = 1000;

class Inliner {
 public:
  explicit Inliner(std::span<const std::string> folders) : folders_(folders) {}

  void add(const fs::path& path) {
    static const std::regex include(R"re(^\s*#\s*include\s*([<"])([^>"]+)[>"].*)re");
    static const std::regex once(R"(^\s*#\s*pragma\s+once\s*)");
    if (open_.size() > kMaxIncludeDepth)
      throw UsageError(fmt::format("{}: headers are nested more than {} deep", path.string(), kMaxIncludeDepth));
    if (includes_++ > kMaxIncludes)
      throw UsageError(
          fmt::format("{}: there are more than {} includes of your own headers", path.string(), kMaxIncludes));
    std::string text = replace_all(read_file(path, kMaxSourceBytes), "\r\n", "\n");
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    if (contains(text, std::string_view("\0", 1)))
      throw UsageError(path.string() + " holds a NUL byte; save it as UTF-8 text");
    open_.push_back(fs::canonical(path));
    bool guarded = false;
    for (const std::string& line : split(text, '\n')) {
      std::smatch match;
      const bool directive = line.size() < 500 && trim(line).starts_with('#');
      const auto header = directive && std::regex_match(line, match, include)
                              ? find(match[2].str(), match[1] == "\"", path)
                              : std::nullopt;
      if (header) {
        // A header that is being read already is kept out by its own guard.
        if (std::ranges::count(open_, fs::canonical(*header)) == 0) add(*header);
      } else if (directive && !guarded && std::regex_match(line, once)) {
        out += fmt::format("#ifndef ONCE_{0:x}\n#define ONCE_{0:x}\n", stable_hash(text));
        guarded = true;
      } else {
        out += line + "\n";
      }
      if (out.size() > kMaxSourceBytes)
        throw UsageError("the source with its headers is over 8 MiB; leave the toolkit's own folder out of --include");
    }
    if (guarded) out += "#endif\n";
    open_.pop_back();
  }

  std::string out;

 private:
  [[nodiscard]] std::optional<fs::path> find(const std::string& name, bool quoted, const fs::path& includer) const {
    std::error_code absent;
    if (quoted && fs::is_regular_file(includer.parent_path() / name, absent)) return includer.parent_path() / name;
    for (const std::string& folder : folders_) {
      if (fs::is_regular_file(fs::path(folder) / name, absent)) return fs::path(folder) / name;
    }
    return std::nullopt;
  }

  std::span<const std::string> folders_;
  std::vector<fs::path> open_;
  size_t includes_ = 0;
};

std::string read_words(const std::string& path) {
  std::string bytes = parse_words(read_file(path), path);
  if (bytes.empty()) throw UsageError(path + " holds no words");
  return bytes;
}

template <class T>
T parse_value(std::string_view text, const std::string& spec) {
  T value{};
  std::from_chars_result result{};
  if constexpr (std::is_integral_v<T>) {
    const bool hex = text.starts_with("0x");
    result = std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value, hex ? 16 : 10);
  } else {
    result = std::from_chars(text.data(), text.data() + text.size(), value);
  }
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size())
    throw UsageError(fmt::format("--arg {:?}: the value is no number of that type", spec));
  return value;
}

/// The bytes of a value such as "i32:-5". Nothing if `kind` names none of the types.
template <class... T>
std::optional<std::string> scalar_bytes(std::string_view kind, std::string_view text, const std::string& spec) {
  std::optional<std::string> bytes;
  auto attempt = [&]<class One>(One value) {
    if (kind != info(scalar_of<One>()).name) return;
    value = parse_value<One>(text, spec);
    bytes = std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  (attempt(T{}), ...);
  return bytes;
}

Argument parse_argument(const std::string& spec, size_t position) {
  const std::string kind = spec.substr(0, spec.find(':'));
  const std::string text = spec.substr(std::min(kind.size() + 1, spec.size()));
  const std::string name = fmt::format("arg{}", position + 1);
  if (const auto bytes = scalar_bytes<i8, u8, i16, u16, i32, u32, i64, u64, float, double>(kind, text, spec))
    return {name, *bytes, true};
  if (kind == "buffer" || kind == "struct") return {name, read_words(text), kind == "struct"};
  if (kind != "zeros")
    throw UsageError(fmt::format(
        "--arg {:?} is none of in, out, buffer:FILE, zeros:WORDS, struct:FILE or a value like i32:5 or f32:0.5", spec));
  const auto words = parse_value<size_t>(text, spec);
  if (words == 0 || words > kMaxBufferWords)
    throw UsageError(fmt::format("--arg {:?}: a buffer has 1 to {} words", spec, kMaxBufferWords));
  return {name, std::string(4 * words, '\0')};
}

}  // namespace

std::string inline_includes(const fs::path& path, std::span<const std::string> folders) {
  for (const std::string& folder : folders) {
    if (!fs::is_directory(folder)) throw UsageError("--include " + folder + " is no folder");
  }
  Inliner inliner(folders);
  inliner.add(path);
  return std::move(inliner.out);
}

Case read_source(const SourceFile& file) {
  Case subject{.source = inline_includes(file.path, file.include_folders),
               .kernel = file.kernel.empty() ? "k" : file.kernel};
  if (!std::regex_match(subject.kernel, std::regex(R"([A-Za-z_]\w{0,150})")))
    throw UsageError(fmt::format("--kernel {:?} is no C name", file.kernel));
  subject.needs.int128 = contains(subject.source, "__int128");
  // Each level may fuse multiplies and adds in other places, and rightly give other bits.
  subject.needs.no_contraction = contains(subject.source, "float") || contains(subject.source, "double");

  const size_t spare = std::min(kSpareWords * file.shape.threads(), kMaxBufferWords);
  const std::string wanted = file.expect_file.empty() ? "" : read_words(file.expect_file);
  const size_t words = file.output_words != 0 ? file.output_words : (wanted.empty() ? spare : wanted.size() / 4);
  if (4 * words < wanted.size())
    throw UsageError(fmt::format("--expect has {} words, more than --output-words", wanted.size() / 4));
  const std::vector<std::string> specs =
      file.arguments.empty() ? std::vector<std::string>{"in", "out"} : file.arguments;
  if ((!file.input_file.empty() && std::ranges::count(specs, "in") == 0) ||
      (!wanted.empty() && std::ranges::count(specs, "out") != 1)) {
    throw UsageError("--input needs an --arg in, and --expect needs exactly one --arg out");
  }
  Launch& launch =
      subject.launches.emplace_back(Launch{.shape = file.shape, .shared_bytes = file.shared_bytes, .arguments = {}});
  ExpectedOutput& expected = subject.expected.emplace_back();
  for (const std::string& spec : specs) {
    if (spec == "in") {
      launch.arguments.push_back(
          {spec, file.input_file.empty() ? std::string(4 * spare, '\0') : read_words(file.input_file)});
    } else {
      launch.arguments.push_back(spec == "out" ? Argument{spec, std::string(4 * words, kPoison)}
                                               : parse_argument(spec, launch.arguments.size()));
    }
    expected.buffers.push_back(spec == "out" ? wanted : "");
  }
  return subject;
}

bool launch_fits(const Lab& lab, const Case& subject) {
  // The PTX cannot tell a pointer from a 64-bit number, so the front end is asked. Zero stands for a pointer.
  std::vector<size_t> sizes;
  for (const Argument& argument : subject.launches.at(0).arguments)
    sizes.push_back(argument.by_value ? argument.bytes.size() : 0);
  Case probe = subject;
  probe.source += fmt::format(R"(
template <class T> struct ws_size {{ enum {{ value = sizeof(T) }}; }};
template <class T> struct ws_size<T*> {{ enum {{ value = 0 }}; }};
template <int... N> struct ws_sizes {{}};
template <class F> struct ws_signature;
template <class... A> struct ws_signature<void(A...)> {{ typedef ws_sizes<ws_size<A>::value...> type; }};
__device__ ws_sizes<{}>* ws_fits = (ws_signature<decltype({})>::type*)0;
)",
                              fmt::join(sizes, ", "), subject.kernel);
  return lab.build(make_unit({&probe}), lab.compiler().unoptimized(), {.build = {.product = Product::Ptx}}).ok();
}

void bind_kernel(const Lab& lab, Case& subject, bool named, std::vector<std::string>& notes) {
  const Build build =
      lab.build(make_unit({&subject}), lab.compiler().unoptimized(), {.build = {.product = Product::Ptx}});
  std::vector<std::string> kernels;
  for (const std::string& line : split(build.code.ptx, '\n')) {
    if (const size_t at = line.find(".entry "); at != std::string::npos)
      kernels.push_back(line.substr(at + 7, line.find('(', at) - at - 7));
  }
  if (!named && kernels.size() == 1) subject.kernel = kernels[0];
  const bool found = std::ranges::count(kernels, subject.kernel) != 0 && !subject.kernel.starts_with("_Z");
  if (build.ok() && named && !found) {
    throw UsageError(fmt::format("the source has no extern \"C\" kernel named {} (it has: {})", subject.kernel,
                                 fmt::join(kernels, ", ")));
  }
  if (found && launch_fits(lab, subject)) return;
  if (build.ok()) {
    notes.emplace_back(
        found ? "the kernel's parameters are not those of the launch, so it is only compiled; describe them with --arg"
              : "there is no single extern \"C\" kernel, so the source is only compiled; name one with --kernel");
  }
  subject.launches.clear();
  subject.expected.clear();
}

}  // namespace warpsmith
