// The corpus in a campaign, under `corpus minimize` and under libFuzzer.
#include "harness/corpus/corpus_files.hpp"
#include "harness/model/bug.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

class Corpus : public LearningCampaign {
 protected:
  void generate(const std::string& name, const char* count) {
    warpsmith(
        {"generate", "--seed", "1", "--count", count, "--profile", "integer", "--emit", "program", "--out", at(name)});
  }

  Ran minimize(const std::string& from, const std::string& to, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"corpus", "minimize", at(from), at(to), "--target", "compile", "--toolkit",
                               fake("libnvrtc.so"), "--levels", "O0,O3", "--json"});
    return warpsmith(more);
  }

  /// In the test's folder, where it leaves its logs and artifacts.
  Ran libfuzzer(std::vector<std::string> more) {
    more.insert(more.begin(), {"env", "-C", folder_.path(), program_folder() / "warpsmith-libfuzzer",
                               "--target=compile", "--profile=integer", "--toolkit=" + fake("libnvrtc.so").string()});
    return run(more);
  }

  std::map<std::string, int> programs_by_source(const std::string& name) {
    std::map<std::string, int> programs;
    const Json status = warpsmith({"status", at(name), "--json"}).json();
    for (const Json& source : status["sources"]) programs[source["name"]] = source["programs"];
    return programs;
  }
};

TEST_F(Corpus, GrowsByNewFeaturesAndIsMutatedAndSpliced) {
  const Json result = run(command({"--count", "300", "--batch", "6", "--mutate", "50"})).json();
  EXPECT_GT(result["features"], 100);
  EXPECT_EQ(result["invalid_programs"], 0);
  EXPECT_EQ(corpus_files(at("c")).size(), result["corpus_programs"]);
  for (const fs::path& file : corpus_files(at("c"))) EXPECT_THAT(load_program(file).source, Not(HasSubstr("__brev(")));
  auto sources = programs_by_source("c");
  EXPECT_NEAR(sources["integer"], 150, 40);
  EXPECT_GT(sources["mutation"], 50);
  EXPECT_GT(sources["splice"], 20);

  // Another campaign can start from it.
  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  const Json first = run(command({"--count", "40", "--unguided"}, "d")).json();
  EXPECT_EQ(programs_by_source("d").size(), 1);
  const Json second = run(command({"--count", "80", "--jobs", "1", "--corpus", at("d")}, "e")).json();
  EXPECT_EQ(programs_by_source("e")["corpus"], first["corpus_programs"]);
  EXPECT_GE(second["features"], first["features"]);
}

TEST_F(Corpus, AStartingCorpusIsTestedOnceAndItsDamagedFilesAreNamed) {
  generate("start", "10");
  write_file(at("start/broken.wsp"), "(warpsmith-program 1 (launch");
  const Ran ran = run(command({"--count", "20", "--corpus", at("start")}));
  EXPECT_THAT(ran.err, HasSubstr("broken.wsp"));
  ASSERT_EQ(run(command({"--count", "40", "--corpus", at("start")})).status, 0);
  EXPECT_EQ(programs_by_source("c")["corpus"], 10);
}

TEST_F(Corpus, MinimizeKeepsEveryFeatureWithNoMoreProgramsThanLibFuzzer) {
  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  const ScopedVariable few("FAKE_NVRTC_FEATURES", "no pairs");
  generate("from", "120");
  write_file(at("from/broken.wsp"), "(warpsmith-program 1 (launch");
  write_file(at("from/empty"), "");
  const FileSet input = files_under(at("from"));
  const Ran ran = minimize("from", "to");
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("broken.wsp"), HasSubstr("empty")));
  EXPECT_EQ(files_under(at("from")), input);
  const Json result = ran.json();
  EXPECT_EQ(result["programs_before"], 120);
  EXPECT_LT(result["programs_after"], 60);
  EXPECT_EQ(result["programs_after"], corpus_files(at("to")).size());
  EXPECT_EQ(minimize("to", "again").json()["features_before"], result["features_before"]);

  for (const std::string flag : {"-merge=1", "-set_cover_merge=1"}) {
    make_folder(at("by" + flag));
    const Ran merged = libfuzzer({flag, "by" + flag, "from"});
    ASSERT_EQ(merged.status, 0) << merged.err;
    const Json theirs = minimize("by" + flag, "again" + flag).json();
    EXPECT_EQ(theirs["features_before"], result["features_before"]) << flag;
    EXPECT_GE(theirs["programs_before"], result["programs_after"]) << flag;
    EXPECT_LT(theirs["programs_before"], 120) << flag;
  }
}

TEST_F(Corpus, ShrinkingMakesProgramsSmallerAndLosesNothing) {
  const ScopedVariable few("FAKE_NVRTC_FEATURES", "no pairs");
  generate("from", "4");
  const Json result = minimize("from", "to", {"--shrink"}).json();
  EXPECT_LT(2 * result["bytes_after"].get<int>(), result["bytes_before"]);
  for (const fs::path& file : corpus_files(at("to"))) fs::copy(file, at("from"));
  EXPECT_EQ(minimize("from", "both").json()["features_before"], minimize("to", "small").json()["features_before"]);
}

TEST_F(Corpus, MinimizeWritesNeitherIntoItsInputNorOverOtherFiles) {
  generate("from", "1");
  generate("other", "1");
  for (const char* to : {"from", "from/", "from/inside", "from/..x", "other", "other/1.wsp"})
    EXPECT_EQ(minimize("from", to).status, 2) << to;
  EXPECT_EQ(minimize("nothing", "to").status, 2);
  EXPECT_EQ(files_under(folder_.path()).size(), 2);
}

TEST_F(Corpus, TheCommittedOneIsSmallAndValid) {
  size_t bytes = 0;
  for (const fs::path& file : corpus_files(fs::path(WARPSMITH_SOURCE_DIR) / "corpus")) {
    EXPECT_NO_THROW(load_program(file));
    bytes += fs::file_size(file);
  }
  EXPECT_THAT(bytes, testing::AllOf(testing::Gt(0), testing::Lt(1000000)));
}

TEST_F(Corpus, LibFuzzerFindsABugSavesItAndReplaysIt) {
  make_folder(at("found"));
  const Ran ran = libfuzzer({"-seed=1", "-runs=2000", "-exact_artifact_path=bug", "found"});
  ASSERT_NE(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("compiler-crash"));
  EXPECT_THAT(load_program(at("bug")).source, HasSubstr("__brev("));
  EXPECT_THAT(libfuzzer({"bug"}).err, HasSubstr("compiler-crash"));

  EXPECT_EQ(
      warpsmith({"check", at("bug"), "--target", "compile", "--toolkit", fake("libnvrtc.so"), "--dir", at("known")})
          .status,
      1);
  EXPECT_EQ(libfuzzer({"--known=known", "bug"}).status, 0);
  const ScopedVariable killed("FAKE_NVRTC_PLAN", "FAKE_KILLED=__brev(");
  EXPECT_THAT(libfuzzer({"bug"}).err, HasSubstr("could not be tested"));
  const ScopedVariable fixed("FAKE_NVRTC_PLAN", "");
  EXPECT_EQ(libfuzzer({"bug"}).status, 0);
}

TEST_F(Corpus, LibFuzzersJobsFillACorpusThatACampaignReads) {
  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  make_folder(at("found"));
  const Ran ran = libfuzzer({"-jobs=2", "-workers=2", "-runs=60", "found"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(read_file(at("fuzz-1.log")), HasSubstr("Custom"));
  const size_t found = corpus_files(at("found")).size();
  EXPECT_GT(found, 10);
  const Ran campaign = run(command({"--count", "130", "--corpus", at("found")}));
  EXPECT_THAT(campaign.err, Not(HasSubstr("skipped")));
  EXPECT_EQ(programs_by_source("c")["corpus"], found);
}

TEST_F(Corpus, LibFuzzerTakesABadOptionForNoCrash) {
  for (const char* option : {"--levels=O9", "--target", "--what=1", "--known=nothing"})
    EXPECT_EQ(libfuzzer({option, "-runs=1"}).status, 2) << option;
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

}  // namespace
}  // namespace warpsmith::test
