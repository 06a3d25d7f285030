#include "harness/compilers/user_flags.hpp"

#include <algorithm>
#include <regex>

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

struct Flag {
  std::string_view name;  ///< Without its dashes.
  std::string_view value;
};

/// The value stands after `=`, or is the next word.
Flag flag_at(std::span<const std::string> flags, size_t at) {
  std::string_view text = flags[at];
  const size_t dashes = std::min(text.find_first_not_of('-'), text.size());
  if (dashes == 0) return {};
  text.remove_prefix(dashes);
  const size_t end = text.find_first_of("= ");
  if (end != std::string_view::npos) return {text.substr(0, end), text.substr(end + 1)};
  return {text, at + 1 < flags.size() ? std::string_view(flags[at + 1]) : ""};
}

bool is(const Flag& flag, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, flag.name) != 0;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
}

std::string_view objection(const Flag& flag) {
  if (is(flag,
         {"arch", "gpu-architecture", "code", "gpu-code", "gencode", "generate-code", "cuda-gpu-arch", "offload-arch"}))
    return "give the architecture with --arch";
  if (is(flag, {"dc", "device-c", "dlto", "dlink-time-opt", "lto", "fgpu-rdc", "flto", "foffload-lto"}) ||
      (is(flag, {"rdc", "relocatable-device-code"}) && flag.value != "false"))
    return "the levels rdc and lto build so; choose them with --levels";
  if (is(flag, {"o", "output-file", "c", "compile", "E", "S", "ptx", "cubin", "fatbin", "ltoir", "optix-ir",
                "emit-llvm", "fsyntax-only"}))
    return "warpsmith chooses what the compiler makes";
  if (is(flag, {"restrict"})) return "threads of generated kernels share their buffers, so it would be a false promise";
  if (is(flag, {"fpack-struct"})) return "it changes the layout of the kernels' arguments";
  return "";
}

/// Whether it asks for what warpsmith's own floats need anyway.
bool is_strict(const Flag& flag) {
  return (is(flag, {"fmad", "ftz"}) && flag.value == "false") ||
         (is(flag, {"prec-div", "prec-sqrt"}) && flag.value == "true") ||
         (is(flag, {"ffp-contract"}) && flag.value == "off") || is(flag, {"fno-fast-math"});
}

}  // namespace

void check_flags(std::span<const std::string> flags) {
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i].empty() || printable(flags[i], 4096) != flags[i])
      throw UsageError(fmt::format("--flag {:?} is not one line of plain ASCII", flags[i].substr(0, 100)));
    if (const std::string_view why = objection(flag_at(flags, i)); !why.empty())
      throw UsageError(fmt::format("--flag {} cannot be used: {}", flags[i], why));
  }
}

bool nvcc_would_evaluate(std::span<const std::string> options) {
  return std::ranges::any_of(options, [](const std::string& option) {
    // It puts a macro between double quotes.
    return option.find_first_of(option.starts_with("-D") ? "$`\n" : "$`\n;|&<>()") != std::string::npos;
  });
}

Floats floats_under(std::span<const std::string> flags) {
  Floats floats = Floats::All;
  for (size_t i = 0; i < flags.size(); ++i) {
    const Flag flag = flag_at(flags, i);
    if (is_strict(flag) || flags[i].starts_with("-I") || flags[i].starts_with("-W") ||
        (flags[i].starts_with("-D") && !flags[i].starts_with("-D__")))
      continue;
    // Nothing is known of what these bring in.
    if (flags[i].starts_with('@') || is(flag, {"optf", "options-file", "config", "Xcicc", "Ofast"}))
      return Floats::None;
    if (is(flag, {"use_fast_math", "fmad", "ftz", "prec-div", "prec-sqrt"}) || mentions(flags[i], {"fmad"})) {
      floats = Floats::Doubles;
    } else if (mentions(flags[i], {"math", "MATH", "fp-", "fma", "ftz", "prec", "denormal", "approx", "honor-",
                                   "signed-zeros", "reciprocal", "nans", "infs"})) {
      return Floats::None;
    }
  }
  return floats;
}

bool sets_contraction(std::span<const std::string> flags) {
  for (size_t i = 0; i < flags.size(); ++i) {
    if (is(flag_at(flags, i), {"fmad", "use_fast_math", "ffp-contract", "ffast-math"})) return true;
  }
  return false;
}

u32 standard_under(std::span<const std::string> flags) {
  u32 standard = 0;
  for (size_t i = 0; i < flags.size(); ++i) {
    const Flag flag = flag_at(flags, i);
    if (!is(flag, {"std"})) continue;
    standard = mentions(flag.value, {"++2"}) ? 20 : (mentions(flag.value, {"++17", "++1z"}) ? 17 : 14);
  }
  return standard;
}

std::vector<std::string> source_flags(std::span<const std::string> macros, const std::string& standard) {
  static const std::regex macro_form(R"([A-Za-z_]\w*(=.*)?)");
  static const std::regex standard_form(R"(c\+\+\d\d)");
  std::vector<std::string> flags;
  for (const std::string& macro : macros) {
    if (macro.size() > 1000 || !std::regex_match(macro, macro_form))
      throw UsageError(fmt::format("-D takes NAME or NAME=VALUE, not {:?}", macro.substr(0, 100)));
    flags.push_back("-D" + macro);
  }
  if (standard.empty()) return flags;
  if (!std::regex_match(standard.substr(0, 10), standard_form))
    throw UsageError(fmt::format("--std takes a name such as c++20, not {:?}", standard));
  flags.push_back("-std=" + standard);
  return flags;
}

std::vector<std::string> preprocessor_flags(std::span<const std::string> flags) {
  std::vector<std::string> kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    const Flag flag = flag_at(flags, i);
    if (is(flag, {"std"})) kept.push_back(fmt::format("-std={}", flag.value));
    for (const auto& [letter, word] :
         {std::pair{"D", "define-macro"}, {"U", "undefine-macro"}, {"I", "include-path"}}) {
      if (is(flag, {letter, word})) {
        kept.push_back(fmt::format("-{}{}", letter, flag.value));
      } else if (flags[i].starts_with(fmt::format("-{}", letter))) {
        kept.push_back(flags[i]);
      }
    }
  }
  return kept;
}

std::vector<std::string> as_ptxas_flags(std::span<const std::string> flags) {
  std::vector<std::string> wrapped(flags.begin(), flags.end());
  for (std::string& flag : wrapped) {
    if (flags_for_ptxas({&flag, 1}).empty()) flag.insert(0, "-Xptxas=");
  }
  return wrapped;
}

bool links_libraries(std::span<const std::string> flags) {
  return std::ranges::any_of(flags, [](const std::string& flag) {
    return (flag.starts_with("-l") && flag != "-lineinfo" && flag != "-lm") || flag.starts_with("--library") ||
           flag.ends_with(".a") || flag.ends_with(".so") || flag.ends_with(".o");
  });
}

std::optional<std::string> flag_asked_for(std::string_view log) {
  for (const char* flag : {"--extended-lambda", "--expt-relaxed-constexpr"}) {
    if (contains(log, flag)) return flag;
  }
  return std::nullopt;
}

std::vector<std::string> flags_for_ptxas(std::span<const std::string> flags) {
  std::vector<std::string> options;
  for (size_t i = 0; i < flags.size(); ++i) {
    const Flag flag = flag_at(flags, i);
    if (is(flag, {"Xptxas", "ptxas-options", "Xcuda-ptxas"})) {
      std::ranges::copy(split(replace_all(std::string(flag.value), " ", ","), ','), std::back_inserter(options));
      if (flags[i].ends_with(flag.name)) ++i;
    }
    if (is(flag, {"maxrregcount", "fmad"})) options.push_back(fmt::format("--{}={}", flag.name, flag.value));
    if (is(flag, {"Ofc", "Ofast-compile"})) options.push_back(fmt::format("--Ofast-compile={}", flag.value));
    if (is(flag, {"lineinfo", "generate-line-info"})) options.emplace_back("--generate-line-info");
  }
  return options;
}

}  // namespace warpsmith
