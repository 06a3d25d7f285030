// Made-up bugs and campaigns, for the HTML page.
#pragma once

#include "harness/report/overview.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {

/// Words 1 and 3 of its output are wrong.
inline Bug wrong_output(const std::string& id) {
  Sample f{.failure = {Kind::WrongOutput, "O3"},
           .subject = marked_case("in " + id),
           .setup = {"0.1.0", "13.0.88", "gpu", {90}},
           .reproduced = 3,
           .tries = 3,
           .blame = {.stage = Stage::BackEnd,
                     .lowest_level = "O1",
                     .toolkits = {{"13.0.88", Cell::failing(Kind::WrongOutput)}, {"13.4.92", Cell::passed()}},
                     .workarounds = {"declare `a` volatile"}},
           .verification = {.state = Verification::State::Verified, .shown_with = "nvcc 13.0.88"}};
  RunOutput actual{.buffers = f.subject.expected[0].buffers};
  actual.buffers[1][4] = '\x22';
  actual.buffers[1][15] = '\x33';
  f.mismatch = compare(f.subject.expected[0], actual);
  f.actual = {actual};
  return {.id = id, .tally = {1234}, .report = f};
}

inline Overview campaign_with(const std::vector<Bug>& findings) {
  Overview o{.name = "night", .toolkit = "13.0.88", .target = "gpu", .arch = "sm_90", .seconds = 200};
  o.totals = {.programs = 3000, .features = 40};
  o.timeline = {{0, 0, 0}, {100, 1000, 30}, {200, 3000, 40}};
  for (const Bug& finding : findings) o.bugs.push_back({finding, 50});
  return o;
}

/// One of each sort, in reading order.
inline Overview mixed_campaign() {
  std::vector findings{wrong_output("unfinished"), wrong_output("plain"), wrong_output("regressed"),
                       wrong_output("filed"), wrong_output("old")};
  findings[0].report.verification = {};
  findings[2].report.blame.toolkits = {{"13.0.88", Cell::passed()}, {"13.4.92", Cell::failing(Kind::WrongOutput)}};
  findings[2].title = "a `shift` goes wrong";
  findings[3].mark = {.as = Mark::As::Reported, .url = "https://example.org/7", .time = 1};
  findings[4].known = true;
  return campaign_with(findings);
}

}  // namespace warpsmith::test
