#include "harness/languages/languages.hpp"

#include <ranges>

#include "generator/cuda/language/cuda_language.hpp"
#include "generator/ptx/language/ptx_language.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {
namespace {

std::vector<const Language*>& registered() {
  static std::vector<const Language*> all{&cuda_language(), &ptx_language()};
  return all;
}

}  // namespace

std::span<const Language* const> languages() { return registered(); }

const Language& find_language(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Language* language : languages()) {
    if (language->name == name) return *language;
    names.push_back(language->name);
  }
  throw UsageError(
      fmt::format("there is no language {:?}; choose from {}, all", name.substr(0, 40), fmt::join(names, ", ")));
}

void register_language(const Language& language) { registered().push_back(&language); }

TriggerFacts about(const Trigger& trigger) {
  // CUDA comes first in the list, and takes any name.
  for (const Language* language : std::views::reverse(languages())) {
    if (const auto facts = language->about(trigger)) return *facts;
  }
  return {};
}

const Language* language_of(std::string_view text) {
  constexpr size_t kStart = 200;
  const auto found = std::ranges::find_if(
      languages(), [&](const Language* language) { return contains(text.substr(0, kStart), language->tag); });
  return found != languages().end() ? *found : nullptr;
}

ProgramPtr parse_any_program(std::string_view text) {
  const Language* language = language_of(text);
  return (language != nullptr ? *language : find_language(kDefaultLanguage)).parse(text);
}

std::string program_text(std::string_view bytes, const std::string& origin) {
  std::string text = gunzip_if_packed(bytes, kMaxProgramBytes, origin);
  refuse_utf16(text, origin);
  return text;
}

const Language* language_of_file(const fs::path& path) {
  try {
    return language_of(read_program_text(path));
  } catch (const UsageError&) {
    return nullptr;
  }
}

ProgramPtr read_program(const fs::path& path) {
  try {
    return parse_any_program(read_program_text(path));
  } catch (const UndefinedProgram& error) {
    throw UsageError(fmt::format("{} is not well defined: {}", path.string(), error.what()));
  } catch (const MalformedProgram& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace warpsmith
