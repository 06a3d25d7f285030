#include "harness/report/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/notes.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/markup.hpp"
#include "harness/support/errors.hpp"
#include "harness/templates/templates.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {
namespace {

/// "13.0" or "sm_90" of each row that shows the bug; with no bug, of each that is right.
std::string names_with(std::span<const Row> rows, const Sample* bug) {
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (bug != nullptr ? bug->shows_in(row.cell) : row.cell.ok())
      names.push_back(row.name.substr(0, row.name.rfind('.')));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

struct Entry {
  Bug bug;
  Json link;  ///< The "title" and the path of its "report".
};

/// Whether it fails with the newest version of its compiler that any of the bugs has been tried with.
bool is_in_newest(const Sample& sample, std::span<const Entry> all) {
  auto versions = [](const Sample& one, const std::string& toolkit) {
    // clang has versions of its own, and NVIDIA's compilers have CUDA's.
    return version_parts(one.setup.compiler_version.empty() ? toolkit : one.setup.compiler_version);
  };
  auto last_failing = versions(sample, sample.setup.toolkit);
  for (const Row& row : sample.blame.toolkits) {
    if (sample.shows_in(row.cell)) last_failing = std::max(last_failing, versions(sample, row.name));
  }
  return std::ranges::none_of(all, [&](const Entry& entry) {
    const Sample& other = entry.bug.report;
    auto is_newer = [&](const Row& row) { return versions(other, row.name) > last_failing; };
    return other.setup.compiler == sample.setup.compiler &&
           (versions(other, other.setup.toolkit) > last_failing || std::ranges::any_of(other.blame.toolkits, is_newer));
  });
}

const char* shown_by(const Sample& sample) {
  if (is_compile_time(sample.failure.kind)) return "compiling";
  if (sample.emulated() && !sample.verification.ever_shown()) return "emulator only";
  return abilities_of(sample.setup.target).sees_front_end ? "GPU" : "host";
}

Json bug_row(const Entry& entry) {
  const Sample& sample = entry.bug.report;
  const Blame& b = sample.blame;
  Json row = entry.link;
  row.update({{"kind", name_of(sample.failure.kind)},
              {"compiler", trim(compiler_of(sample).info().title + " " + sample.setup.compiler_version)},
              {"stage", stage_of(sample)},
              {"fails", b.toolkits.empty() ? sample.setup.toolkit : names_with(b.toolkits, &sample)},
              {"right", names_with(b.toolkits, nullptr)},
              {"shown_by", shown_by(sample)},
              {"workaround", b.workarounds.empty() ? "none found" : b.workarounds[0]},
              {"public", entry.bug.public_report}});
  return row;
}

Json architecture_row(const Entry& entry) {
  const Sample& sample = entry.bug.report;
  Json row = entry.link;
  row.update({{"toolkit", sample.setup.toolkit},
              {"fails", names_with(sample.blame.architectures, &sample)},
              {"right", names_with(sample.blame.architectures, nullptr)}});
  return row;
}

Json uncounted_row(const Entry& entry, std::span<const Entry> all) {
  const Mark& mark = entry.bug.mark;
  Json row = entry.link;
  if (mark.as == Mark::As::Duplicate) row["of"] = mark.of;
  const auto original = std::ranges::find(all, mark.of, [](const Entry& other) { return other.bug.id; });
  if (original != all.end()) row["original"] = original->link;
  return row;
}

}  // namespace

std::vector<std::pair<fs::path, Bug>> load_catalogue(const fs::path& folder) {
  const std::vector<fs::path> folders = finding_folders(folder);
  if (folders.empty()) throw UsageError("there is no finding under " + folder.string());
  std::vector<Bug> bugs;
  std::ranges::transform(folders, std::back_inserter(bugs), load_bug);
  add_notes(folder, bugs);
  std::vector<std::pair<fs::path, Bug>> all;
  all.reserve(bugs.size());
  for (size_t i = 0; i < bugs.size(); ++i) all.emplace_back(folders[i], std::move(bugs[i]));
  return all;
}

std::string catalogue_page(const fs::path& folder) {
  std::vector<Entry> all;
  for (auto& [path, bug] : load_catalogue(folder)) {
    Json link{{"title", title_of(bug)}, {"report", (path.lexically_relative(folder) / "report.md").string()}};
    all.push_back({std::move(bug), std::move(link)});
  }
  std::array<std::vector<Json>, 2> by_age;
  std::vector<Json> architectures;
  std::vector<Json> uncounted;
  for (const Entry& entry : all) {
    if (entry.bug.mark.as == Mark::As::Duplicate || entry.bug.mark.as == Mark::As::NotABug) {
      uncounted.push_back(uncounted_row(entry, all));
      continue;
    }
    by_age[is_in_newest(entry.bug.report, all) ? 0 : 1].push_back(bug_row(entry));
    if (!entry.bug.report.blame.architectures.empty()) architectures.push_back(architecture_row(entry));
  }
  return fill_markup("catalogue.md",
                     {{"distinct", by_age[0].size() + by_age[1].size()},
                      {"newest", by_age[0].size()},
                      {"ages",
                       {{{"heading", "In the newest version"}, {"bugs", by_age[0]}},
                        {{"heading", "In older versions"}, {"bugs", by_age[1]}}}},
                      {"uncounted", uncounted},
                      {"by_architecture", architectures}},
                     Tracker::GitHub);
}

}  // namespace warpsmith
