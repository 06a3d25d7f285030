#include "harness/model/sample.hpp"

#include <algorithm>

#include "harness/support/privacy.hpp"

namespace warpsmith {

TextRow Opinion::row() const {
  const char* word = objects() ? "objects" : (says == Says::Clean ? "clean" : "not run");
  return {tool, word + (detail.empty() ? "" : ": " + detail)};
}

std::string caveat_of(std::span<const Opinion> opinions) {
  auto clean = [&](std::initializer_list<const char*> tools) {
    return std::ranges::any_of(opinions, [&](const Opinion& opinion) {
      return opinion.says == Opinion::Says::Clean &&
             std::ranges::any_of(tools, [&](const char* tool) { return opinion.tool.starts_with(tool); });
    });
  };
  const bool arithmetic = clean({kHostSanitizers, kTrappingBuild, kWrappingPtx});
  const bool memory = clean({kScrutiny, kHostRaces, kRacecheck});
  if (arithmetic && memory) return "";
  if (!arithmetic && !memory) return "Nothing could vouch for the source.";
  return memory ? "Nothing could vouch for the source's arithmetic: a signed overflow would go unseen."
                : "Nothing could vouch for the source's use of memory: a race would go unseen.";
}

bool Sample::shows_in(const Cell& cell) const {
  // A crash has another address in each version, but a refusal keeps its words.
  return cell.fails_as(failure.kind) &&
         (failure.kind != Kind::CompilerReject || cell.detail.ends_with(scrub(failure.detail)));
}

}  // namespace warpsmith
