#include "harness/campaign/coverage_counts.hpp"

#include "harness/lab/offer.hpp"

namespace warpsmith {
namespace {

using Of = CoverageTable::Of;
/// By name: why it is ruled out, or an empty text.
using Offer = std::map<std::string, std::string>;

/// As in "cuda operations ran". It names a kind of amount, or with "offered" a setting.
std::string coverage_key(const Language& language, Of of, std::string_view what) {
  return fmt::format("{} {} {}", language.name, kCoverageNames.at(static_cast<size_t>(of)), what);
}

/// A line for each, with a tab between the name and the reason.
std::string offer_text(const Offer& offer) {
  std::string text;
  for (const auto& [name, lack] : offer) text += fmt::format("{}\t{}\n", name, printable(lack, 300));
  return text;
}

Offer levels_on_offer(const Lab& lab) {
  Offer offer;
  for (const Level& level : lab.compiler().levels())
    offer[level.name] =
        lab.chosen_levels().empty() ? "takes no turns unless --levels names it" : "is not among --levels";
  for (const Levels& tested : {usual_levels(lab), third_levels(lab)}) {
    for (const Level& level : tested) offer[level.name].clear();
  }
  for (const TextRow& row : levels_left_out(lab)) offer[row.name] = row.text;
  return offer;
}

CoverageTable read_table(Database& db, const Language& language, Of of) {
  std::map<std::string, Covered> rows;
  for (const std::string& line : split(read_setting(db, coverage_key(language, of, "offered")), '\n')) {
    const size_t tab = line.find('\t');
    if (tab != std::string::npos) rows[line.substr(0, tab)].lack = line.substr(tab + 1);
  }
  for (const auto& [what, member] : {std::pair{"ran", &Covered::ran}, {"compiled", &Covered::compiled}}) {
    for (const auto& r : db.query("SELECT name, total(value) FROM amounts WHERE kind = ? GROUP BY name",
                                  {coverage_key(language, of, what)}))
      rows[r.text(0)].*member = r.number(1);
  }
  CoverageTable table{std::string(language.name), of};
  for (auto& [name, row] : rows) table.rows.emplace_back(std::move(row)).name = name;
  std::ranges::stable_sort(table.rows, std::greater{},
                           [](const Covered& row) { return std::pair(row.ran, row.compiled); });
  return table;
}

}  // namespace

void record_offer(Store& store, const std::deque<Track>& tracks) {
  for (const Language* language : languages()) {
    const std::string operations = coverage_key(*language, Of::Operations, "offered");
    const auto track = std::ranges::find(tracks, language, [](const Track& one) { return &one.language(); });
    if (track == tracks.end()) {
      Offer offer = language->operations({});
      for (auto& [name, lack] : offer) lack = fmt::format("needs --language {}", language->name);
      store.remember(operations, offer_text(offer));
      continue;
    }
    store.set(operations, offer_text(language->operations(track->lab.platform())));
    store.set(coverage_key(*language, Of::Levels, "offered"), offer_text(levels_on_offer(track->lab)));
  }
}

void count_coverage(const AnyProgram& program, std::span<const Outcome> outcomes, Amounts& counts) {
  const char* best = nullptr;
  for (const Outcome& outcome : outcomes) {
    const bool inconclusive = outcome.state == Outcome::State::Inconclusive;
    if (inconclusive && !is_unsupported(outcome) && !outcome.stopped_by(Obstacle::NotLaunched)) continue;
    const bool ran = outcome.state == Outcome::State::Ran ||
                     (outcome.state == Outcome::State::Failed && !is_compile_time(outcome.failure));
    const char* what = ran ? "ran" : "compiled";
    ++counts[{coverage_key(program.language(), Of::Levels, what), outcome.level}];
    if (ran || best == nullptr) best = what;
  }
  if (best == nullptr) return;
  const std::string kind = coverage_key(program.language(), Of::Operations, best);
  for (const std::string& name : program.operations()) ++counts[{kind, name}];
}

Coverage read_coverage(const fs::path& folder) {
  Database db = open_for_reading(folder);
  Coverage coverage;
  db.transaction([&] {
    coverage.target = read_setting(db, "target");
    coverage.profile = read_setting(db, "profile");
    for (const Language* language : languages()) {
      for (const Of of : {Of::Operations, Of::Levels}) {
        if (CoverageTable table = read_table(db, *language, of); !table.rows.empty())
          coverage.tables.push_back(std::move(table));
      }
    }
  });
  return coverage;
}

}  // namespace warpsmith
