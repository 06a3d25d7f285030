// What an upgrade changes. The fake NVRTC has its bugs only in versions 13.
#include "generator/cuda/program/text.hpp"
#include "harness/triage/blame.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

class Compare : public FakeCampaign {
 protected:
  void SetUp() override {
    finding_ = run(command({"--count", "40"})).json()["findings"].at(0)["path"].get<std::string>();
    for (const char* version : {"12.0.1", "13.0.1", "13.1.1", "14.0.1"}) {
      make_folder(at(version));
      fs::copy(fake("libnvrtc.so"), at(version));
    }
  }

  Ran between(const fs::path& folder, const char* from, const char* to) {
    return warpsmith({"compare", folder, "--from", at(from), "--to", at(to), "--target", "compile",
                      "--fail-on-regressed", "--json"});
  }

  fs::path finding_;
};

TEST_F(Compare, SaysWhatBecomesOfEachFinding) {
  for (const auto& [from, to, result] : {std::tuple{"12.0.1", "13.1.1", "regressed"},
                                         {"13.0.1", "13.1.1", "remains"},
                                         {"13.0.1", "14.0.1", "fixed"},
                                         {"12.0.1", "14.0.1", "absent"}}) {
    const Ran ran = between(at("c"), from, to);
    EXPECT_EQ(ran.status, std::string(result) == "regressed" ? 1 : 0) << ran.err;
    EXPECT_EQ(ran.json()["findings"].at(0)["result"], result);
  }
  const Ran needs_gpu = between(fixture("formats/finding-1"), "13.0.1", "14.0.1");
  EXPECT_EQ(needs_gpu.json()["findings"].at(0)["result"], "not-tried");
  EXPECT_EQ(needs_gpu.status, 3);
  EXPECT_EQ(between(at("12.0.1/none"), "13.0.1", "14.0.1").status, 2);
}

TEST_F(Compare, ABugIsFixedOnlyIfItsSamplesPassToo) {
  Bug bug = load_bug(finding_);
  bug.samples = {{"repeat1.wsp", to_text(tree_of(bug.report.subject))}};
  bug.report.subject = case_with("(body (set (at g1 thread) thread))");
  save_bug(at("half"), bug, {});
  const Json found = between(at("half"), "13.0.1", "13.1.1").json()["findings"].at(0);
  EXPECT_EQ(found["result"], "remains");
  EXPECT_EQ(found["detail"], "its kernel passes, but 1 of its 1 samples fail");
  EXPECT_EQ(between(at("half"), "13.0.1", "14.0.1").json()["fixed"], 1);
  EXPECT_EQ(warpsmith({"catalogue", "replay", at("half"), "--toolkit", at("13.1.1"), "--target", "compile", "--json"})
                .json()["remains"],
            1);

  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile", .toolkit = at("13.0.1")});
  bug.report.blame.toolkits = {
      {"13.0.1", Cell::failing(Kind::CompilerCrash)}, {"13.1.1", Cell::passed()}, {"14.0.1", Cell::passed()}};
  try_samples_where_it_passes(lab, bug,
                              {{nvrtc().choose(sandbox, at("13.1.1")), nvrtc().choose(sandbox, at("14.0.1"))}});
  EXPECT_THAT(bug.report.blame.samples_fail_with, ElementsAre("13.1.1"));
  EXPECT_EQ(bug.report.blame.first_fixed, "14.0.1");
}

TEST_F(Compare, NamesTheProgramsOfACorpusThatChange) {
  make_folder(at("suite"));
  fs::copy(finding_ / kProgramFile, at("suite/bad.wsp"));
  write_file(at("suite/good.wsp"), to_text(program_with("(body (set (at g1 thread) thread))")));
  const Ran ran = between(at("suite"), "12.0.1", "13.1.1");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.json()["programs"], 2);
  ASSERT_EQ(ran.json()["findings"].size(), 1);
  EXPECT_EQ(ran.json()["findings"][0]["id"], "bad");
  EXPECT_EQ(between(at("suite"), "13.1.1", "14.0.1").json()["findings"].at(0)["result"], "fixed");
  write_file(at("suite/broken.wsp"), "(");
  EXPECT_EQ(between(at("suite"), "13.1.1", "14.0.1").status, 3);
}

TEST_F(Compare, NoTableSaysOkForTheBuildThatFoundTheBug) {
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile", .toolkit = at("13.0.1")});
  Sample flaky = load_bug(finding_).report;
  flaky.subject = marked_case("it passes now");
  const Blame b = blame(lab, flaky, {{lab.toolkit()}});
  EXPECT_TRUE(b.toolkits.at(0).cell.fails_as(Kind::CompilerCrash));
  EXPECT_FALSE(is_ok(b.levels, "O3"));

  // One that shows in a fifth of tries is then missed less than once in a hundred times.
  flaky.reproduced = 2;
  flaky.tries = 10;
  EXPECT_LT(std::pow(0.8, flaky.tries_to_clear()), 0.01);
}

}  // namespace
}  // namespace warpsmith::test
