#include "harness/model/oracle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "generator/core/text.hpp"

namespace warpsmith {
namespace {

using State = Outcome::State;

template <class T>
T read_at(std::string_view bytes, size_t offset) {
  T value{};
  if (offset < bytes.size()) std::memcpy(&value, bytes.data() + offset, std::min(sizeof value, bytes.size() - offset));
  return value;
}

/// The actual bytes, with each approximate value that is close enough replaced by the expected one.
std::string forgive(const ExpectedOutput& expected, u32 argument, std::string actual) {
  const std::string& wanted = expected.buffers[argument];
  for (const Tolerance& t : expected.tolerances) {
    if (t.argument != argument || t.offset + sizeof(double) > std::min(actual.size(), wanted.size())) continue;
    const double distance = std::fabs(read_at<double>(actual, t.offset) - read_at<double>(wanted, t.offset));
    if (distance <= t.error || !std::isfinite(t.error))
      actual.replace(t.offset, sizeof(double), wanted, t.offset, sizeof(double));
  }
  for (const OpenBytes& open : expected.open) {
    if (open.argument == argument && size_t{open.offset} + open.size <= std::min(actual.size(), wanted.size()))
      actual.replace(open.offset, open.size, wanted, open.offset, open.size);
  }
  return actual;
}

std::optional<Mismatch> compare_lines(const ExpectedOutput& expected, const RunOutput& actual) {
  for (u32 argument = 0; argument < expected.buffers.size(); ++argument) {
    const std::string& wanted = expected.buffers[argument];
    const std::vector<std::string> missing =
        lines_lacking(wanted, argument < actual.buffers.size() ? actual.buffers[argument] : "");
    if (missing.empty()) continue;
    return Mismatch{.argument = argument,
                    .offset = static_cast<u32>(("\n" + wanted + "\n").find("\n" + missing[0] + "\n")),
                    .wrong_words = static_cast<u32>(missing.size())};
  }
  return std::nullopt;
}

std::optional<Mismatch> first_mismatch(std::span<const ExpectedOutput> reference, const Outcome& outcome) {
  for (u32 launch = 0; launch < std::min(reference.size(), outcome.outputs.size()); ++launch) {
    if (auto mismatch = compare(reference[launch], outcome.outputs[launch])) {
      mismatch->launch = launch;
      return mismatch;
    }
  }
  return std::nullopt;
}

/// An outcome as a reference for others. `like` lends its tolerances, doubled since both sides may be off.
std::vector<ExpectedOutput> as_reference(const Outcome& outcome, std::span<const ExpectedOutput> like) {
  std::vector<ExpectedOutput> reference;
  for (size_t i = 0; i < outcome.outputs.size(); ++i) {
    reference.push_back(i < like.size() ? like[i] : ExpectedOutput{});
    reference.back().buffers = outcome.outputs[i].buffers;
    for (Tolerance& t : reference.back().tolerances) t.error *= 2;
  }
  return reference;
}

bool all_agree(std::span<const ExpectedOutput> reference, std::span<const Outcome> outcomes, Kind kind) {
  const Outcome* first = nullptr;
  for (const Outcome& outcome : outcomes) {
    const bool failed_running = outcome.state == State::Failed && !is_compile_time(outcome.failure);
    if (outcome.state != State::Ran && !failed_running) continue;
    if (first == nullptr) first = &outcome;
    if (failed_running ? outcome.failure != kind : kind != Kind::WrongOutput) return false;
    const auto apart = failed_running ? std::nullopt : first_mismatch(as_reference(*first, reference), outcome);
    if (apart && apart->wrong_words != 0) return false;
  }
  return true;
}

}  // namespace

std::optional<Mismatch> compare(const ExpectedOutput& expected, const RunOutput& actual) {
  if (expected.lines) return compare_lines(expected, actual);
  Mismatch first;
  for (u32 argument = 0; argument < expected.buffers.size(); ++argument) {
    const std::string& wanted = expected.buffers[argument];
    if (argument < actual.buffers.size() && actual.buffers[argument] == wanted) continue;
    const std::string got =
        argument < actual.buffers.size() ? forgive(expected, argument, actual.buffers[argument]) : "";
    for (u32 offset = 0; offset < wanted.size(); offset += 4) {
      const u32 want = read_at<u32>(wanted, offset);
      const u32 have = read_at<u32>(got, offset);
      if ((want != have || offset >= got.size()) && first.wrong_words++ == 0) {
        first = {.argument = argument, .offset = offset, .expected = want, .actual = have, .wrong_words = 1};
      }
    }
  }
  return first.wrong_words != 0 || !actual.guards_intact ? std::optional(first) : std::nullopt;
}

std::string difference_in_lines(const ExpectedOutput& expected, const RunOutput& actual, const Mismatch& mismatch) {
  const std::string& wanted = expected.buffers.at(mismatch.argument);
  const size_t start = std::min<size_t>(mismatch.offset, wanted.size());
  const std::string line = wanted.substr(start, wanted.find('\n', start) - start);
  // Of the lines that it has instead, the one that starts most like it.
  const std::vector<std::string> others = lines_lacking(actual.buffers.at(mismatch.argument), wanted);
  const auto likest = std::ranges::max_element(
      others, {}, [&](const std::string& other) { return std::ranges::mismatch(other, line).in2; });
  if (likest == others.end()) return fmt::format("it does not give \"{}\"", printable(line, 100));
  return fmt::format("it gives \"{}\", not \"{}\"", printable(*likest, 100), printable(line, 100));
}

Verdict judge(std::span<const ExpectedOutput> reference, std::span<const Outcome> outcomes) {
  std::vector<ExpectedOutput> witness;
  const auto ran = std::ranges::find(outcomes, State::Ran, &Outcome::state);
  if (reference.empty() && ran != outcomes.end()) reference = witness = as_reference(*ran, {});

  Verdict verdict;
  std::vector<std::string> built;
  for (const Outcome& outcome : outcomes) {
    const auto mismatch = outcome.state == State::Ran ? first_mismatch(reference, outcome) : std::nullopt;
    if (outcome.state == State::Inconclusive) verdict.incomplete = true;
    if (outcome.state == State::Built) built.push_back(outcome.level);
    if (outcome.state == State::Ran && !mismatch) verdict.passing.push_back(outcome.level);
    if (outcome.state != State::Failed && !mismatch) continue;
    const Kind kind = mismatch ? Kind::WrongOutput : outcome.failure;
    if (!verdict.kind || kind < *verdict.kind) {
      verdict.kind = kind;
      verdict.failing.clear();
      verdict.mismatch = mismatch;
      verdict.detail = mismatch && mismatch->wrong_words == 0 ? "a write outside the buffers" : outcome.detail;
    }
    if (kind == verdict.kind) verdict.failing.push_back(outcome.level);
  }
  if (verdict.kind) verdict.incomplete = false;
  if (verdict.kind && !is_compile_time(*verdict.kind)) {
    verdict.suspect_reference = verdict.passing.empty() && all_agree(reference, outcomes, *verdict.kind);
  } else {
    verdict.passing.insert(verdict.passing.end(), built.begin(), built.end());
  }
  return verdict;
}

}  // namespace warpsmith
