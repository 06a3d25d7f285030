#include "harness/cli/audit_ptx.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/program/text.hpp"
#include "harness/campaign/campaign.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith::cli {
namespace {

u64 total(const std::map<std::string, u64>& counts) {
  u64 sum = 0;
  for (const auto& [name, count] : counts) sum += count;
  return sum;
}

std::vector<JsonObject> counts_json(const std::map<std::string, u64>& counts) {
  std::vector<JsonObject> list;
  list.reserve(counts.size());
  for (const auto& [name, count] : counts) list.push_back({{"name", name}, {"programs", count}});
  return list;
}

void print_counts(std::string_view heading, const std::map<std::string, u64>& counts) {
  std::vector<Row> rows;
  rows.reserve(counts.size());
  for (const auto& [name, count] : counts) rows.push_back({std::to_string(count), name});
  print_rows(heading, rows);
}

}  // namespace

PtxAudit::PtxAudit(Lab& lab, fs::path folder, bool rotate_levels)
    : lab_(lab), folder_(std::move(folder)), rotate_levels_(rotate_levels) {
  if (!folder_.empty()) make_folder(folder_);
}

std::vector<Configuration> PtxAudit::levels(u64 round) const {
  std::vector<Configuration> others = lab_.all_levels();
  if (!rotate_levels_) return others;
  // These speak only to ptxas, so they have the PTX of O3.
  std::erase_if(others, [](const Configuration& c) { return c.name.starts_with('O') || c.name == "low-registers"; });
  return {configuration("O3"), others[round % others.size()]};
}

PtxAudit::Difference PtxAudit::examine(const Case& subject, const std::string& name, const Outcome& emulated) {
  Difference d{name, emulated.configuration, result_text(subject, emulated), fmt::format("{}: no GPU", kNotTried)};
  if (lab_.gpu() != nullptr) {
    const Outcome real = lab_.run(subject, {&configuration(d.level), 1}, {.lane = Lane::Hazard, .minimal = true})[0];
    const std::optional<Kind> kind = judge(subject.expected, {&real, 1}).kind;
    d.on_gpu = result_text(subject, real);
    d.confirmed = kind && !is_compile_time(*kind);
    d.same = fail_alike(subject, emulated, real);
  }
  if (!folder_.empty()) {
    d.file = folder_ / fmt::format("{}-{}.wsp", replace_all(replace_all(name, " ", "-"), "/", "-"), d.level);
    write_file(d.file, to_text(*subject.program));
  }
  return d;
}

void PtxAudit::add(std::span<const Case> cases, std::span<const std::string> names, u64 round) {
  Trial trial = kCampaignTrial;
  trial.ptx_only = trial.emulate = true;
  const Outcomes outcomes = lab_.run(pointers_to(cases), levels(round), trial);
  for (size_t i = 0; i < cases.size(); ++i) {
    const Outcome* differing = nullptr;
    const Outcome* not_run = nullptr;
    for (const Outcome& outcome : outcomes[i]) {
      const std::optional<Kind> kind = judge(cases[i].expected, {&outcome, 1}).kind;
      if (kind && !is_compile_time(*kind)) {
        if (differing == nullptr) differing = &outcome;
      } else if (outcome.state != Outcome::State::Ran && (not_run == nullptr || is_unsupported(outcome))) {
        not_run = &outcome;
      }
    }
    const auto difference =
        differing != nullptr ? std::optional(examine(cases[i], names[i], *differing)) : std::nullopt;
    const std::scoped_lock lock(mutex_);
    if (difference) {
      differences_.push_back(*difference);
    } else if (not_run == nullptr) {
      ++agreed_;
    } else if (is_unsupported(*not_run)) {
      ++unsupported_[not_run->detail.substr(kUnsupported.size())];
    } else {
      not_run_.push_back({names[i] + " at " + not_run->configuration, result_text(cases[i], *not_run)});
    }
  }
}

int PtxAudit::report(u64 programs, u64 invalid, bool json) const {
  const auto confirmed = static_cast<u64>(std::ranges::count(differences_, true, &Difference::confirmed));
  const u64 unconfirmed = differences_.size() - confirmed;
  std::vector<JsonObject> list;
  std::vector<Row> rows;
  for (const Difference& d : differences_) {
    list.push_back({{"program", d.program},
                    {"level", d.level},
                    {"emulated", d.emulated},
                    {"gpu", d.on_gpu},
                    {"confirmed", d.confirmed},
                    {"same", d.same},
                    {"file", d.file}});
    rows.push_back({d.program + " at " + d.level, d.emulated + "; on the GPU: " + (d.same ? "the same" : d.on_gpu)});
  }
  if (json) {
    JsonObject{{"programs", programs},
               {"invalid_programs", invalid},
               {"agreed", agreed_},
               {"confirmed", confirmed},
               {"unconfirmed", unconfirmed},
               {"unsupported", total(unsupported_)},
               {"not_run", u64{not_run_.size()}},
               {"emulator_cpu_seconds", lab_.emulator_cpu_seconds()},
               {"compiler_cpu_seconds", lab_.compiler_cpu_seconds()},
               {"unsupported_by_name", counts_json(unsupported_)},
               {"not_run_programs", rows_json(not_run_)},
               {"differences", std::move(list)}}
        .print();
  } else {
    fmt::println("{} programs, {} invalid: {} agree, {} differ and the GPU confirms it, {} differ unconfirmed",
                 programs, invalid, agreed_, confirmed, unconfirmed);
    fmt::println("CPU time: {:.1f} s emulating, {:.1f} s compiling", lab_.emulator_cpu_seconds(),
                 lab_.compiler_cpu_seconds());
    print_counts("Unsupported", unsupported_);
    print_rows("Not run", not_run_);
    print_rows("Differences", rows);
  }
  return unconfirmed == 0 ? kExitDone : kExitBug;
}

}  // namespace warpsmith::cli
