// A campaign that is killed, runs out of disk or loses its GPU, and one that runs long.
#include <fmt/format.h>

#include <csignal>
#include <random>
#include <thread>

#include "generator/core/random.hpp"
#include "generator/cuda/program/text.hpp"
#include "harness/campaign/folder.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

class Endurance : public LearningCampaign {
 protected:
  /// Checks that all is whole, and that nothing has gone since the last look.
  void look(const fs::path& folder) {
    const Overview now = read_overview(folder);
    EXPECT_THAT(now.notes, IsEmpty());
    EXPECT_GE(now.totals.programs, last_.programs);
    EXPECT_GE(now.totals.features, last_.features);
    u64 counted = now.totals.waiting + now.totals.dismissed;
    std::map<std::string, u64> counts;
    for (const MetBug& bug : now.bugs) counted += counts[bug.bug.id] = bug.bug.tally.count;
    EXPECT_EQ(counted, now.totals.failures);
    for (const auto& [id, count] : std::exchange(counts_, counts)) EXPECT_GE(counts[id], count) << id;
    for (const fs::path& bug : finding_folders(folder / "crashes")) EXPECT_NO_THROW(load_bug(bug));

    std::vector<fs::path> files = corpus_files(folder);

    EXPECT_GE(files.size(), now.totals.corpus);
    for (const fs::path& file : files) EXPECT_EQ(corpus_name(read_program_text(file)), file.filename());
    for (fs::path& file : files) file = file.filename();
    EXPECT_TRUE(std::ranges::includes(files, std::exchange(files_, files)));
    last_ = now.totals;
  }

  /// Runs to `programs`, and checks that each of the seeds from 1 on was counted exactly once.
  void finish(const std::string& name, u64 programs) {
    const Ran ran = run(command({"--count", std::to_string(programs), "--mutate", "30"}, name));
    ASSERT_EQ(ran.status, 0) << ran.err;
    look(at(name));
    EXPECT_EQ(last_.programs, programs);
    Database db = open_for_reading(at(name));
    const auto seeds = db.query("SELECT first, end FROM seeds");
    ASSERT_EQ(seeds.size(), 1);
    EXPECT_EQ(seeds[0].number(1) - seeds[0].number(0), programs);
    EXPECT_EQ(ran.json()["untriaged"], 0);
    EXPECT_EQ(last_.dismissed, 0);
    EXPECT_EQ(counts_.size(), 1);
    EXPECT_EQ(finding_folders(at(name) / "crashes").size(), 1);
    EXPECT_GT(last_.corpus, 10);
    EXPECT_EQ(files_under(at(name) / "corpus").size(), last_.corpus);
  }

  Totals last_;
  std::map<std::string, u64> counts_;
  std::vector<fs::path> files_;
};

TEST_F(Endurance, FiftyKillsLoseAndDoubleNothing) {
  ASSERT_EQ(run(command({"--count", "0"})).status, 0);
  Random random(std::random_device{}());
  for (int kill = 0; kill < 50; ++kill) {
    Background campaign(command({"--batch", "4", "--mutate", "30"}));
    // Most kills wait for a batch, so that they strike work even on a slow machine. The others strike the start.
    if (kill % 5 != 0)
      ASSERT_TRUE(eventually([&] { return read_overview(at("c")).totals.programs > last_.programs; }))
          << campaign.errors();
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(120000)));
    ::kill(campaign.pid(), SIGKILL);
    ASSERT_EQ(campaign.wait().status, 128 + SIGKILL) << campaign.errors();
    look(at("c"));
  }
  finish("c", last_.programs + 100);
}

TEST_F(Endurance, AFullDiskStopsItAndTheSameCommandGoesOn) {
  make_folder(at("disk"));
  const std::vector<std::string> own_mounts{"unshare", "--map-root-user", "--mount", "bash", "-c"};
  auto inside = [&](const std::string& script) {
    std::vector<std::string> argv = own_mounts;
    argv.push_back(fmt::format("cd {} && mount -t tmpfs -o size=4k none disk && {}",
                               shell_quote(folder_.path().string()), script));
    return run(argv);
  };
  if (!find_program("unshare") || inside("true").status != 0) GTEST_SKIP() << "this user cannot mount a tmpfs";
  // The disk grows by steps, and each run fills it at another point of its work.
  const Ran ran = inside(fmt::format(
      "for size in 4 40 150 400 700 1000 1400 1900; do mount -o remount,size=${{size}}k disk; {} >/dev/null; "
      "echo -n $?; cp -r disk/c $size; done",
      shell_command(command({"--batch", "4", "--mutate", "30"}, "disk/c"))));
  EXPECT_EQ(ran.out, "33333333") << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("free"));
  for (const char* size : {"700", "1000", "1400", "1900"}) look(at(size));
  EXPECT_GT(last_.programs, 0);
  finish("1900", last_.programs + 150);
}

TEST_F(Endurance, ALimitOnFileSizeStopsItToo) {
  std::vector<std::string> limited = command({"--count", "400"});
  limited.insert(limited.begin(), {"bash", "-c", "trap '' XFSZ; ulimit -f 200; exec \"$@\"", "bash"});
  const Ran ran = run(limited);
  EXPECT_EQ(ran.status, 3) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("free"));
  finish("c", 400);
}

TEST_F(Endurance, StatusAndReportWorkWhileItRunsAndSigtermEndsItCleanly) {
  Background campaign(command({}));
  ASSERT_TRUE(eventually([&] { return contains(campaign.errors(), "new bug"); }));
  const Json status = warpsmith({"status", at("c"), "--json"}).json();
  EXPECT_EQ(status["running"], true);
  EXPECT_EQ(status["findings"][0]["kind"], "compiler-crash");
  EXPECT_THAT(warpsmith({"status", at("c")}).out, HasSubstr("the compiler crashes with `__brev"));
  EXPECT_EQ(warpsmith({"report", at("c"), "--out", at("pages/c.html")}).status, 0);
  EXPECT_THAT(read_file(at("pages/c.html")), HasSubstr("__brev("));
  EXPECT_EQ(warpsmith({"report", at("c"), "--out", at("c/campaign.db")}).status, 2);

  ::kill(campaign.pid(), SIGTERM);
  const Ran stopped = campaign.wait();
  EXPECT_EQ(stopped.status, 0);
  const Json after = warpsmith({"status", at("c"), "--json"}).json();
  EXPECT_EQ(after["running"], false);
  for (const char* key : {"target", "programs", "invalid_programs", "findings", "features", "corpus_programs"})
    EXPECT_EQ(after[key], stopped.json()[key]) << key;
}

TEST_F(Endurance, ALostGpuStopsItWithStatus3AndNoFinding) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const ScopedVariable gone("FAKE_DRIVER_GONE", at("gone"));
  // The compiler waits at the first generated kernel until the GPU is gone, so the fake GPU never runs one.
  const ScopedVariable wait("FAKE_NVRTC_PLAN", "FAKE_WAIT=case5");
  const ScopedVariable until("FAKE_NVRTC_WAIT_FOR", at("gone"));
  Background campaign(warpsmith_command(
      {"run", "--dir", at("c"), "--target", "gpu", "--toolkit", fake("libnvrtc.so"), "--levels", "O3", "--json"}));
  ASSERT_TRUE(eventually([&] { return ::warpsmith::is_running(at("c")); })) << campaign.errors();
  write_file(at("gone"), "");
  const Ran ran = campaign.wait();
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("the GPU is gone"));
  EXPECT_EQ(ran.json()["failures"], 0);
}

TEST_F(Endurance, MemoryAndDescriptorsDoNotGrowWithThePrograms) {
  write_file(at("small.toml"), "base = \"integer\"\nstatements = 8\ninput-sets = 1\n");
  auto peak = [&](const char* count) {
    std::vector<std::string> limited = command({"--count", count, "--profile", at("small.toml"), "--jobs", "2"}, count);
    limited.insert(limited.begin(), {"bash", "-c", "ulimit -n 100; exec \"$@\"", "bash"});
    const Ran ran = run(limited);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.json()["peak_memory_bytes"].get<double>();
  };
  const double short_run = peak("1500");
  EXPECT_LT(peak("9000"), 1.2 * short_run);
}

}  // namespace
}  // namespace warpsmith::test
