#include "harness/bugs/likeness_words.hpp"

#include <fmt/ranges.h>

#include "harness/languages/languages.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMostShared = 3;
constexpr size_t kMostDiffering = 2;

/// Empty for a clue that would tell a reader little.
std::string words_for(const Clue& clue, const Evidence& of) {
  const std::string& name = clue.what.first;
  switch (clue.sort) {
    case Clue::Sort::Part: return of.stage == Stage::Unknown ? "" : "in " + name;
    case Clue::Sort::Operation: {
      const auto language = std::ranges::find(languages(), of.language, &Language::name);
      const bool is_real = clue.what.is_pair() || of.signature.traits.contains(name);
      return language != languages().end() && is_real ? (*language)->words_for(clue.what, nullptr) : "";
    }
    case Clue::Sort::Explanation: {
      const auto found = std::ranges::find(of.explanations, name, &Explanation::name);
      return found != of.explanations.end() ? "as if " + found->text : "";
    }
    case Clue::Sort::Place: return fmt::format("at the place `{}`", replace_all(scrub(name), "`", "'"));
    case Clue::Sort::WrongSince: return "since " + name;
    case Clue::Sort::WrongUntil: return "until " + name;
    case Clue::Sort::LowestLevel: break;
  }
  return "";
}

/// As in "Both fail in ptxas; with a loop."
std::string sentence(std::string_view start, std::span<const Clue> clues, const Evidence& of, size_t most) {
  std::vector<std::string> parts;
  for (const Clue& clue : clues) {
    if (std::string words = parts.size() < most ? words_for(clue, of) : ""; !words.empty())
      parts.push_back(std::move(words));
  }
  return parts.empty() ? "" : fmt::format("{} {}. ", start, fmt::join(parts, "; "));
}

}  // namespace

std::string what_they_share(std::span<const Clue> clues, const Evidence& own) {
  return one_line(trim(sentence("Both fail", clues, own, kMostShared)), 600);
}

std::string what_differs(std::span<const Clue> own_clues, const Evidence& own, std::span<const Clue> its_clues,
                         const Evidence& its) {
  std::string text = sentence("Only this one fails", own_clues, own, kMostDiffering) +
                     sentence("Only the other fails", its_clues, its, kMostDiffering);
  if (own.failure.kind != its.failure.kind) text += fmt::format("The other is a {}. ", name_of(its.failure.kind));
  if (const auto versions = differing_rows(own.toolkits, its.toolkits); !versions.empty())
    text += fmt::format("Only one of them fails with {}. ", fmt::join(versions, ", "));
  if (const auto levels = differing_rows(own.levels, its.levels); !levels.empty())
    text += fmt::format("Only one of them fails at {}.", fmt::join(levels, ", "));
  return one_line(trim(text), 900);
}

}  // namespace warpsmith
