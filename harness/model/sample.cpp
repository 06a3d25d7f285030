#include "harness/model/sample.hpp"

#include <algorithm>
#include <cmath>

#include "harness/support/privacy.hpp"

namespace warpsmith {
namespace {

Results buffers_in(std::span<const RunOutput> outputs) {
  Results results;
  for (const RunOutput& output : outputs) results.push_back(output.buffers);
  return results;
}

}  // namespace

TextRow Opinion::row() const {
  const char* word = objects() ? "objects" : (says == Says::Clean ? "clean" : "not run");
  return {tool, word + (detail.empty() ? "" : ": " + detail)};
}

std::string caveat_of(std::span<const Opinion> opinions) {
  auto clean = [&](Opinion::Covers what) {
    return std::ranges::any_of(opinions,
                               [&](const Opinion& o) { return o.says == Opinion::Says::Clean && o.covers == what; });
  };
  const bool arithmetic = clean(Opinion::Covers::Arithmetic);
  const bool memory = clean(Opinion::Covers::Memory);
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

unsigned Sample::tries_to_clear() const {
  if (!flaky()) return 1;
  // Enough tries to see a flaky bug with 99% probability.
  const double rate = std::max(reproduced, 1U) / (tries + 2.0);
  return static_cast<unsigned>(std::min(std::ceil(std::log(0.01) / std::log(1 - rate)), 60.0));
}

std::string Sample::regressed_from() const {
  std::string last_good;
  for (const Row& row : blame.toolkits) {
    if (shows_in(row.cell)) return last_good;
    if (row.cell.ok() && std::ranges::count(blame.samples_fail_with, row.name) == 0) last_good = row.name;
  }
  return "";
}

std::vector<Explanation> explanations_of(const Case& subject, std::span<const RunOutput> actual) {
  return subject.program() != nullptr ? subject.program()->explain(buffers_in(actual)) : std::vector<Explanation>{};
}

std::set<std::string> partial_explanations_of(const Case& subject, std::span<const RunOutput> actual) {
  return subject.program() != nullptr ? subject.program()->partial_explanations(buffers_in(actual))
                                      : std::set<std::string>{};
}

}  // namespace warpsmith
