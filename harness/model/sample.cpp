#include "harness/model/sample.hpp"

#include "harness/support/privacy.hpp"

namespace warpsmith {

TextRow Opinion::row() const {
  const char* word = objects() ? "objects" : (says == Says::Clean ? "clean" : "not run");
  return {tool, word + (detail.empty() ? "" : ": " + detail)};
}

bool Sample::shows_in(const Cell& cell) const {
  // A crash has another address in each version, but a refusal keeps its words.
  return cell.fails_as(failure.kind) &&
         (failure.kind != Kind::CompilerReject || cell.detail.ends_with(scrub(failure.detail)));
}

}  // namespace warpsmith
