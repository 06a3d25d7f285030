#include "harness/check/source_reasons.hpp"

#include "harness/check/own_headers.hpp"
#include "harness/check/source_tokens.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {
namespace {

/// By these a source can tell one build from another.
constexpr std::array kBuildMacros{"__CUDACC_DEBUG__",     "__CUDACC_RDC__", "__CLANG_RDC__", "__OPTIMIZE__",
                                  "__builtin_constant_p", "__TIME__",       "__DATE__",      "__TIMESTAMP__"};

}  // namespace

bool fails_wherever_optimized(const Compiler& compiler, std::span<const Row> levels) {
  return std::ranges::none_of(levels, [&](const Row& row) {
    return row.cell.ok() && compiler.level(row.name).front_end == compiler.main_level().front_end;
  });
}

std::string with_strict_assembly(const std::string& source) {
  const std::vector<std::string_view> tokens = source_tokens(source);
  std::string strict;
  const char* copied = source.data();
  auto insert = [&](const char* at, std::string_view text) {
    strict.append(copied, at).append(text);
    copied = at;
  };
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i] != "asm" && tokens[i] != "__asm__" && tokens[i] != "__asm") continue;
    const size_t open = i + (contains(tokens[i + 1], "volatile") ? 2 : 1);
    size_t colons = 0;
    size_t end = open;
    bool touches = false;
    bool says_so = false;
    for (size_t depth = 0; end < tokens.size() && (end == open ? tokens[end] == "(" : depth != 0); ++end) {
      depth += tokens[end] == "(" ? 1 : 0;
      depth -= tokens[end] == ")" ? 1 : 0;
      colons += depth == 1 && tokens[end] == ":" ? 1 : 0;
      touches = touches || (colons == 0 && !line_with(tokens[end], {"[", "bar", "fence", "wait"}).empty());
      says_so = says_so || tokens[end] == "\"memory\"";
    }
    if (!touches || colons == 0 || colons > 3 || tokens[end - 1] != ")") continue;
    if (open == i + 1) insert(tokens[open].data(), " volatile");
    const bool has_clobbers = colons == 3 && tokens[end - 2] != ":";
    if (!says_so)
      insert(tokens[end - 1].data(), std::string(3 - colons, ':') + (has_clobbers ? ", " : " ") + "\"memory\"");
    i = end - 1;
  }
  return strict.append(copied, source.data() + source.size());
}

std::string source_reason(const Lab& lab, const Case& subject, const Failure& failure, std::span<const Row> levels) {
  Case whole = subject.user().include_folders.empty() || subject.is_ptx() ? subject : with_headers_inside(lab, subject);
  std::vector<std::string> files = whole.files();
  for (const std::string& file : files) {
    for (const char* word : kBuildMacros) {
      if (has_word(file, word))
        return fmt::format("the source asks for {}, and so may rightly differ between builds", word);
    }
  }
  if (is_compile_time(failure.kind) || !fails_wherever_optimized(lab.compiler(), levels)) return "";
  std::ranges::transform(files, files.begin(), with_strict_assembly);
  if (files == whole.files()) return "";
  whole.set_files(std::move(files));
  return try_cell(lab, whole, lab.compiler().level(failure.level), {.queue = Queue::Triage}, 1).ok()
             ? "its inline assembly touches memory and does not say so; with `asm volatile` and a \"memory\" clobber "
               "it is right"
             : "";
}

}  // namespace warpsmith
