#include "harness/report/page_versions.hpp"

#include <algorithm>

#include "harness/bugs/spelling.hpp"
#include "harness/support/privacy.hpp"
#include "harness/templates/templates.hpp"

namespace warpsmith {
namespace {

struct VersionResult {
  enum class Is : u8 { Right, Wrong, NotTried };
  Is is;
  std::string detail{};
};

VersionResult result_with(const Sample& sample, const Row& row) {
  using enum VersionResult::Is;
  const Cell& cell = row.cell;
  if (sample.shows_in(cell)) return {Wrong, cell.detail};
  if (std::ranges::count(sample.blame.samples_fail_with, row.name) != 0)
    return {Wrong, "on other samples of this bug, though not on this kernel"};
  switch (cell.state) {
    case Cell::State::NotTried: return {NotTried, cell.detail};
    case Cell::State::Fails: return {NotTried, "it fails in another way, " + cell.text()};
    case Cell::State::Compiles:
      if (!is_compile_time(sample.failure.kind)) return {NotTried, "it was only compiled"};
      break;
    case Cell::State::Ok: break;
  }
  if (!sample.blame.shown_again) return {NotTried, "it passed, but the bug is too flaky for that to count"};
  return {Right};
}

Json version_row(const std::string& compiler, const Row& row, const VersionResult& result) {
  constexpr std::array words{"right", "wrong", "not tried"};
  constexpr std::array tones{"good", "bad", "faint"};
  const auto index = static_cast<size_t>(result.is);
  return {{"name", compiler + " " + scrub(row.name)},
          {"result", words.at(index)},
          {"tone", tones.at(index)},
          {"detail", scrub(result.detail)}};
}

/// "13.4" of "13.4.92".
std::string release_of(const std::string& version) {
  return scrub(version.substr(0, version.find('.', version.find('.') + 1)));
}

}  // namespace

Json versions_data(const Sample& sample) {
  std::vector<Row> toolkits = sample.blame.toolkits;
  if (toolkits.empty())
    toolkits.push_back({sample.setup.toolkit, Cell::failing(sample.failure.kind, scrub(sample.failure.detail))});
  Json rows;
  std::vector<std::string> wrong_in;
  std::string last_right;
  std::string fixed_in;
  for (const Row& row : toolkits) {
    const VersionResult result = result_with(sample, row);
    rows.push_back(version_row(versioned(sample), row, result));
    if (result.is == VersionResult::Is::Wrong) {
      wrong_in.push_back(release_of(row.name));
      fixed_in.clear();
    } else if (result.is == VersionResult::Is::Right && fixed_in.empty()) {
      (wrong_in.empty() ? last_right : fixed_in) = release_of(row.name);
    }
  }
  for (const Row& row : sample.blame.nvcc) rows.push_back(version_row("nvcc", row, result_with(sample, row)));
  return {{"rows", rows},
          {"wrong_in", wrong_in},
          {"since", wrong_in.empty() ? "" : wrong_in[0]},
          {"last_right", last_right},
          {"fixed_in", fixed_in}};
}

}  // namespace warpsmith
