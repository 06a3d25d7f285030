// The Slurm job: its script by itself, and an array on a real Slurm.
#include <sstream>

#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

constexpr u64 kRange = u64{1} << 32;

fs::path job_script() { return fs::path(WARPSMITH_SOURCE_DIR) / "scripts/slurm-campaign"; }

/// With the variables that Slurm sets, and a program that prints its arguments.
class JobScript : public testing::Test {
 protected:
  JobScript() {
    make_folder(folder_.path() / "bundle");
    write_file(program_, "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
    fs::permissions(program_, fs::perms::owner_all);
  }

  Ran task(const std::string& id, const std::vector<std::string>& arguments, const std::string& program = "") {
    std::vector<std::string> argv{"env", "-i", "PATH=/usr/bin:/bin", "SLURM_CPUS_PER_TASK=6", "WARPSMITH=" + program};
    argv.insert(argv.end(), {"SLURM_ARRAY_TASK_ID=" + id, "SLURM_SUBMIT_DIR=" + folder_.path().string(), job_script()});
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return run(argv);
  }

  u64 seed(const std::string& id, const fs::path& root) { return std::stoull(split(task(id, {root}).out, '\n').at(4)); }

  TemporaryFolder folder_;
  fs::path program_ = folder_.path() / "bundle/warpsmith";
  fs::path root_ = folder_.path() / "a night";
};

TEST_F(JobScript, GivesATaskItsFolderAndCoresAndPassesOptionsOn) {
  EXPECT_THAT(split(task("3", {root_, "--known", "old bugs"}).out, '\n'),
              ElementsAre("run", "--dir", root_ / "task-3", "--seed", testing::_, "--jobs", "6", "--target", "gpu",
                          "--known", "old bugs"));
  EXPECT_THAT(task("3", {root_, "--target", "ptx"}).out, Not(HasSubstr("gpu\n")));
  EXPECT_THAT(task("3", {root_, "--jobs=2"}).out, Not(HasSubstr("--jobs\n")));
}

TEST_F(JobScript, ATaskKeepsItsSeedsAndSharesThemWithNoOther) {
  const u64 first = seed("0", root_);
  EXPECT_EQ(seed("0", root_), first);
  EXPECT_NE(seed("0", folder_.path() / "next night"), first);

  write_file(root_ / "first-range", std::to_string((1 << 30) - 1));
  EXPECT_EQ(seed("0", root_), (u64{1} << 62) - kRange);
  EXPECT_EQ(seed("1", root_), 0);
  EXPECT_EQ(seed("2", root_), kRange);
}

TEST_F(JobScript, SaysWhatIsWrong) {
  auto refuses = [](const Ran& ran, int status, const char* why) {
    EXPECT_EQ(ran.status, status) << why;
    EXPECT_THAT(ran.err, HasSubstr(why));
  };
  refuses(task("", {root_}), 2, "not a task of a job array");
  refuses(task("0", {"--time", "1h"}), 2, "the first argument is the folder");
  refuses(task("0", {root_, "--seed=1"}), 2, "its own --seed");
  refuses(task("0", {root_}, "/no/such/program"), 3, "is no program");
  refuses(task("0", {program_ / "below"}), 3, "cannot make");
  make_folder(root_);
  write_file(root_ / "first-range", "x");
  refuses(task("0", {root_}), 2, "is damaged");
  fs::remove(program_);
  refuses(task("0", {root_}), 3, "set $WARPSMITH");
}

/// On the fake NVRTC, which here crashes on every kernel that holds __brev.
class Slurm : public testing::Test {
 protected:
  void SetUp() override {
    // Any other Slurm within reach is somebody's cluster.
    if (environment("WARPSMITH_TEST_SLURM").empty())
      GTEST_SKIP() << "there is no Slurm for tests; `.ci/with-slurm scripts/test -R Slurm` installs and starts one";
  }

  [[nodiscard]] fs::path campaign(const std::string& task) const { return folder_.path() / "night" / ("task-" + task); }

  /// Whether the task comes to have a bug, and more than so many programs.
  [[nodiscard]] bool gets_past(const std::string& task, u64 programs) const {
    return eventually([&] {
      const Ran ran = warpsmith({"status", campaign(task), "--json"});
      return ran.status == 0 && ran.json()["programs"] > programs && !ran.json()["findings"].empty();
    });
  }

  /// What each run of the task has printed at its end.
  [[nodiscard]] std::vector<Json> results(const std::string& task) const {
    std::istringstream log(read_file(folder_.path() / (task + ".out")));
    std::vector<Json> found;
    while (!(log >> std::ws).eof()) log >> found.emplace_back();
    return found;
  }

  static bool comes_to(const std::string& job, const std::string& state) {
    return eventually([&] { return contains(run({"scontrol", "show", "job", job}).out, "JobState=" + state); });
  }

  /// Sends the signal that comes before the time limit.
  static bool stops_cleanly(const std::string& job) {
    return run({"scancel", "--batch", "--signal=TERM", job}).status == 0 && comes_to(job, "COMPLETED");
  }

  TemporaryFolder folder_;
  ScopedVariable program_{"WARPSMITH", program_folder() / "warpsmith"};
  ScopedVariable plan_{"FAKE_NVRTC_PLAN", "FAKE_ASSERT=__brev("};
  ScopedVariable toolkits_{"WARPSMITH_TOOLKITS", fake("")};
};

TEST_F(Slurm, AnArrayOutlivesARequeueAndMergesIntoOneBug) {
  const Ran submitted = run({"sbatch", "--parsable", "--array=0-1", "--time=10", "--chdir", folder_.path(),
                             "--output=%a.out", "--error=%a.err", job_script(), "night", "--target", "compile",
                             "--levels", "O0,O3", "--profile", "integer", "--json"});
  ASSERT_EQ(submitted.status, 0) << submitted.err;
  const std::string job = std::string(trim(submitted.out)) + "_";

  ASSERT_TRUE(gets_past("1", 0)) << read_file(folder_.path() / "1.err");
  ASSERT_EQ(run({"scontrol", "requeue", job + "1"}).status, 0);
  ASSERT_TRUE(gets_past("0", 0));
  ASSERT_TRUE(stops_cleanly(job + "0"));
  ASSERT_TRUE(comes_to(job + "1", "RUNNING"));
  const Json before = results("1").at(0);
  ASSERT_TRUE(gets_past("1", before["programs"]));
  ASSERT_TRUE(stops_cleanly(job + "1"));

  const Json zero = results("0").at(0);
  const Json one = results("1").at(1);
  EXPECT_EQ(one["seed"], before["seed"]);
  EXPECT_GT(one["programs"], before["programs"]);
  EXPECT_GE(one["seed"].get<u64>() - zero["seed"].get<u64>(), kRange);

  const Ran merged = warpsmith({"merge", campaign("0"), campaign("1"), "--dir", folder_.path() / "all", "--json"});
  ASSERT_EQ(merged.status, 0) << merged.err;
  auto sum = [&](const char* path) {
    return zero.at(Json::json_pointer(path)).get<u64>() + one.at(Json::json_pointer(path)).get<u64>();
  };
  EXPECT_EQ(merged.json()["programs"], sum("/programs"));
  ASSERT_EQ(merged.json()["findings"].size(), 1);
  EXPECT_EQ(merged.json()["findings"][0]["count"], sum("/findings/0/count"));
}

}  // namespace
}  // namespace warpsmith::test
