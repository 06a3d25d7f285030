// The corpus in a campaign, under `corpus minimize` and under libFuzzer.
#include <csignal>

#include "harness/corpus/batches.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/model/bug.hpp"
#include "harness/support/archive.hpp"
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
  ASSERT_EQ(minimize("from", "to", {"--shrink"}).status, 0);
  auto code_in = [&](const char* name) {
    size_t bytes = 0;
    for (const fs::path& file : corpus_files(at(name))) bytes += load_program(file).source.size();
    return bytes;
  };
  EXPECT_LT(2 * code_in("to"), code_in("from"));
  for (const fs::path& file : corpus_files(at("to"))) fs::copy(file, at("from"));
  EXPECT_EQ(minimize("from", "both").json()["features_before"], minimize("to", "small").json()["features_before"]);
}

TEST_F(Corpus, ShrinkingGoesOnAfterAStop) {
  const ScopedVariable few("FAKE_NVRTC_FEATURES", "no pairs");
  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  generate("from", "24");
  {
    Background first(warpsmith_command({"corpus", "minimize", at("from"), at("to"), "--target", "compile", "--toolkit",
                                        fake("libnvrtc.so"), "--levels", "O0,O3", "--shrink-time", "1h"}));
    ASSERT_TRUE(eventually([&] { return contains(first.errors(), "shrinking"); }));
    ::kill(first.pid(), SIGKILL);
    first.wait();
  }
  EXPECT_THAT(minimize("from", "to", {"--shrink", "--max-programs", "2"}).err, HasSubstr("half shrunk"));
  const Ran ran = minimize("from", "to", {"--shrink-time", "0.1s"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("going on"));
  EXPECT_EQ(ran.json()["programs_before"], 24);
  EXPECT_GE(minimize("to", "again").json()["features_before"], ran.json()["features_before"]);
  EXPECT_FALSE(fs::exists(at("to/.shrink")));
}

TEST_F(Corpus, ABudgetKeepsTheMostValuableProgramsAndThoseThatFailed) {
  make_folder(at("13.1.1"));
  fs::copy(fake("libnvrtc.so"), at("13.1.1"));
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", fake("").string() + ":" + at("13.1.1").string());
  const ScopedVariable arch("FAKE_NVRTC_ARCH", "sm_80");
  ASSERT_EQ(warpsmith({"run", "--dir", at("c"), "--target", "compile", "--toolkit", "13.1", "--arch", "sm_80",
                       "--profile", "integer", "--seed", "1", "--count", "100"})
                .status,
            0);
  const Ran ran =
      warpsmith({"corpus", "minimize", at("c"), at("to"), "--max-programs", "10", "--without-failed", "--json"});
  EXPECT_THAT(ran.err, HasSubstr("NVRTC 13.1.1 for sm_80, 1 level,"));
  const Json result = ran.json();
  EXPECT_EQ(corpus_files(at("to")).size(), 10);
  EXPECT_EQ(result["growth"].at(2), Json({{"programs", 10}, {"features", result["features_after"]}}));
  EXPECT_EQ(result["growth"].back()["features"], result["features_before"]);
  // The first are worth more than the later ones.
  EXPECT_GT(result["growth"][0]["features"].get<int>() * 10, result["features_after"]);

  auto failed_in = [&](const char* name) { return matching_paths(at(name), "failed-*").size(); };
  warpsmith({"corpus", "minimize", at("c"), at("suite"), "--max-programs", "4"});
  EXPECT_EQ(std::tuple(failed_in("to"), failed_in("suite"), corpus_files(at("suite")).size()), std::tuple(0, 2, 4));
  minimize("suite", "again");
  EXPECT_EQ(failed_in("again"), 2);
}

TEST_F(Corpus, ACampaignKeepsToItsLimitAndDeletesNothingOfTheUsers) {
  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  generate("start", "3");
  ASSERT_EQ(run(command({"--count", "20", "--corpus", at("start")})).status, 0);
  std::vector<fs::path> users;
  for (const fs::path& file : corpus_files(at("start"))) users.push_back(at("c/corpus") / corpus_name(read_file(file)));
  const std::vector<fs::path> early = corpus_files(at("c"));
  const fs::path edited =
      *std::ranges::find_if(early, [&](const fs::path& file) { return std::ranges::count(users, file) == 0; });
  EXPECT_LT(2 * fs::file_size(edited), read_program_text(edited).size());
  write_file(edited, "; mine\n" + read_program_text(edited));
  users.push_back(edited);

  const Json result = run(command({"--count", "200", "--max-corpus", "8"})).json();
  const std::vector<fs::path> late = corpus_files(at("c"));
  EXPECT_THAT(late.size(), testing::AnyOf(8 + users.size(), 7 + users.size()));
  EXPECT_EQ(result["corpus_programs"], late.size());
  EXPECT_THAT(late, testing::IsSupersetOf(users));
  EXPECT_LE(run(command({"--count", "240"})).json()["corpus_programs"], 8 + users.size());
  run(command({"--count", "250", "--max-corpus", "0"}));
  EXPECT_THAT(corpus_files(at("c")), testing::UnorderedElementsAreArray(users));
}

TEST_F(Corpus, ReplayTestsEveryProgramAndNamesThoseThatFailOrCouldNotBeTested) {
  generate("suite", "60");
  auto replay = [&] {
    return warpsmith(
        {"corpus", "replay", at("suite"), "--target", "compile", "--toolkit", fake("libnvrtc.so"), "--json"});
  };
  std::vector<std::string> failing;
  for (const fs::path& file : corpus_files(at("suite"))) {
    if (contains(load_program(file).source, "__brev(")) failing.push_back(file);
  }
  const Ran ran = replay();
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.json()["programs"], 60);
  std::vector<std::string> named;
  const Json result = ran.json();
  for (const Json& finding : result["findings"]) named.push_back(finding["path"]);
  EXPECT_EQ(named, failing);

  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  EXPECT_EQ(replay().status, 0);
  EXPECT_THAT(run(command({"--count", "10", "--corpus", at("suite")})).err,
              HasSubstr("50 programs of the corpus are not tested"));
  const ScopedVariable killed("FAKE_NVRTC_PLAN", "FAKE_KILLED=__brev(");
  write_file(at("suite/cut.wsp"), gzip(read_file(failing.at(0))).substr(0, 200));
  const Ran spoiled = replay();
  EXPECT_EQ(spoiled.status, 3);
  EXPECT_EQ(spoiled.json()["untested"].size(), failing.size() + 1);
  EXPECT_THAT(spoiled.err, HasSubstr("cut.wsp is damaged"));
}

TEST_F(Corpus, ProgramsThatOnceFailedGoFirstAndAlone) {
  generate("suite", "12");
  const fs::path failed = at("suite") / (std::string(kFailedPrefix) + "1.wsp");
  fs::rename(corpus_files(at("suite")).back(), failed);
  std::vector<fs::path> files = corpus_files(at("suite"));
  std::ranges::stable_partition(files, [&](const fs::path& file) { return file != failed; });
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile", .toolkit = fake("libnvrtc.so"), .jobs = 1});
  std::vector<std::vector<size_t>> batches;
  in_batches({&lab, 1}, files, "tested", {}, [&](const LoadedBatch& batch) { batches.push_back(batch.places); });
  EXPECT_THAT(batches, ElementsAre(ElementsAre(11), testing::SizeIs(11)));
}

TEST_F(Corpus, APackedProgramOpensAsAPlainOne) {
  EXPECT_EQ(load_program(fixture("formats/program-1-packed.wsp")).source,
            load_program(fixture("formats/program-1.wsp")).source);
  write_file(at("bomb.wsp"), gzip(std::string(size_t{9} << 20, ' ')));
  EXPECT_THAT([&] { load_program(at("bomb.wsp")); }, ThrowsMessage<UsageError>(HasSubstr("limit of 8 MiB")));
  generate("from", "1");
  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  minimize("from", "to");
  const Ran ran = libfuzzer({corpus_files(at("to")).at(0)});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, Not(HasSubstr("is not UTF-8")));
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
