#include "harness/bugs/title.hpp"

#include <regex>

#include "generator/core/text.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/languages/languages.hpp"
#include "harness/model/message.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {
namespace {

std::string symptom_words(const Sample& sample) {
  switch (sample.failure.kind) {
    case Kind::CompilerCrash: return "the compiler crashes";
    case Kind::CompilerReject: return "valid code is refused";
    case Kind::CompilerHang: return fmt::format("a compile takes over {} s", sample.compile_limit);
    case Kind::LoadFailure: return "the driver refuses the code";
    case Kind::IllegalInstruction: return "illegal instruction";
    case Kind::DeviceFault: return "device fault";
    case Kind::KernelHang: return "the kernel hangs";
    case Kind::WrongOutput: break;
  }
  return "wrong result";
}

std::string words_for(const Case& subject, const Trigger& trigger) {
  const Language& language = subject.language() == nullptr ? find_language(kDefaultLanguage) : *subject.language();
  return language.words_for(trigger, subject.program());
}

/// A bug of the usual build needs no word on its level.
std::string level_words(const Sample& sample) {
  const Compiler& compiler = compiler_of(sample);
  const std::string& name = sample.failure.level;
  if (name == compiler.main_level().name) return "";
  const Level* level = compiler.find_level(name);
  const bool flags_tell = level != nullptr && level->is_plain() && !level->flags().empty();
  return flags_tell ? " under `" + shell_command(level->flags()) + "`" : " at the level " + name;
}

}  // namespace

std::string message_of(const Sample& sample) {
  static const std::regex blanks(" +");
  if (goes_by_message(sample.failure.kind)) {
    constexpr size_t kLongestLog = size_t{64} << 10;
    for (const std::string& line : split(std::string_view(sample.log).substr(0, kLongestLog), '\n')) {
      if (normalize_message(line) == sample.failure.detail)
        return scrub(std::regex_replace(without_places(line), blanks, " "));
    }
  }
  return replace_all(scrub(sample.failure.detail), "'_'", "a name");
}

std::string title_of(const Bug& bug) {
  if (!bug.title.empty()) return one_line(bug.title);
  const Sample& sample = bug.report;
  const Signature& signature = bug.signature;
  std::string text = symptom_words(sample);
  if (!sample.explanations.empty()) {
    text =
        sample.explanations[0].text +
        (signature.traits.contains("loop") && !contains(sample.explanations[0].text, "loop") ? ", in code with a loop"
                                                                                             : "");
  } else if (!signature.triggers.empty()) {
    text += " " + words_for(sample.subject, signature.triggers[0]);
  }
  text += level_words(sample) + (sample.emulated() ? " (emulated)" : "");
  const Kind kind = sample.failure.kind;
  if (goes_by_message(kind) || kind == Kind::DeviceFault || kind == Kind::LoadFailure)
    text += ": " + replace_all(message_of(sample), "`", "'");
  return one_line(scrub(text), 160);
}

}  // namespace warpsmith
