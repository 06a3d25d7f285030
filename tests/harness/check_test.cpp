// `warpsmith check`, and the commands that work on what it saves.
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class Check : public testing::Test {
 protected:
  static Ran check(const fs::path& file, std::vector<std::string> more = {}) {
    more.insert(more.begin(),
                {"check", file, "--target", "host", "--levels", "O0,O3", "--toolkit", real_toolkit(), "--json"});
    return warpsmith(more);
  }

  static Ran check_known(const std::string& name, std::vector<std::string> more = {}) {
    const std::string stem = fixture("known-bugs") / name;
    more.insert(more.end(), {"--input", stem + ".in", "--expect", stem + ".expect"});
    return check(stem + ".cu", more);
  }

  fs::path file(const std::string& name, const std::string& text) {
    write_file(folder_.path() / name, text);
    return folder_.path() / name;
  }

  void expect_source_at_fault(const std::string& body, const std::string& why) {
    const Ran ran = check(file(
        "k.cu", "extern \"C\" __global__ void k(const unsigned* in, unsigned* out) {\nunsigned t = threadIdx.x;\n" +
                    body + "\n}"));
    EXPECT_EQ(ran.status, 2) << ran.err;
    EXPECT_THAT(ran.json()["findings"], IsEmpty());
    EXPECT_THAT(ran.json()["source_fault"].dump(), HasSubstr(why));
  }

  TemporaryFolder folder_;
};

TEST_F(Check, TheHostGivesTheExpectedWordsOfKnownBugs) {
  for (const char* name : {"barrier_control", "mulhi_borrow", "negated_max"}) {
    const Ran ran = check_known(name);
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_EQ(ran.json()["levels"][0]["result"], "ok") << name;
  }
}

TEST_F(Check, SaysWhatItCouldNotRun) {
  EXPECT_THAT(check_known("packed_add").err, HasSubstr("not checked on the host"));
  EXPECT_THAT(check(fixture("known-bugs/by_value_state.cu")).err, HasSubstr("only compiled"));
}

TEST_F(Check, BlamesTheSourceForPollingWithoutABarrier) {
  for (const char* writer : {"0", "31"}) {
    expect_source_at_fault(std::string("volatile __shared__ int left; if (t == 0) left = 4; __syncthreads();\n"
                                       "while (left > 0) { out[t] = 1; if (t == ") +
                               writer + ") left = left - 1; }",
                           "data race");
  }
}

TEST_F(Check, BlamesTheSourceForABarrierUnderDivergence) {
  expect_source_at_fault("if (t < 16) __syncthreads(); out[t] = 1;", "barrier under divergence");
  expect_source_at_fault("if (t < 16) __syncthreads(); else __syncthreads(); out[t] = 1;", "barrier under divergence");
}

TEST_F(Check, BlamesTheSourceForOtherUndefinedBehaviour) {
  expect_source_at_fault("out[t] = 2147483647 + (int)t;", "signed integer overflow");
  expect_source_at_fault("out[t + 2048] = 1;", "heap-buffer-overflow");
  expect_source_at_fault("out[t] = *(const unsigned*)((const char*)in + 1);", "misaligned");
  expect_source_at_fault("if (t < 8) out[t] = __shfl_sync(0xffffffff, t, 0);", "mask");
  expect_source_at_fault("while (in[0] == 0) out[t] = t;", "does not end");
  expect_source_at_fault("out[t] = nothing;", "does not compile");
}

TEST_F(Check, BlamesAWrongExpectation) {
  const std::string stem = fixture("known-bugs/barrier_control");
  const Ran ran = check(stem + ".cu", {"--input", file("other.in", "1, 2\r\n"), "--expect", stem + ".expect"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("word 0 of out is 0x12, not the expected 0x35"));
}

TEST_F(Check, TakesAProgram) { EXPECT_EQ(check(fixture("formats/program-1.wsp")).status, 0); }

TEST_F(Check, ACrashIsSavedBlamedAndExported) {
  const ScopedVariable user("USER", "wanda");
  const Ran ran = check_known("wide_multiply_crash", {"--dir", folder_.path() / "wanda's bugs"});
  ASSERT_EQ(ran.status, 1) << ran.err;
  const Json finding = ran.json()["findings"][0];
  EXPECT_EQ(finding["kind"], "compiler-crash");

  const Json blame = warpsmith({"blame", finding["path"], "--toolkit", real_toolkit(), "--json"}).json();
  EXPECT_EQ(blame["stage"], "ptxas");
  EXPECT_THAT(blame["architectures"].dump(), HasSubstr("sm_120"));

  for (const auto& [format, report] :
       {std::pair{"github", "report.md"}, {"nvidia", "report.txt"}, {"jira", "report.jira"}}) {
    const fs::path out = folder_.path() / format;
    const Json exported = warpsmith({"export", finding["path"], "--out", out, "--format", format, "--json"}).json();
    EXPECT_EQ(exported["verified"], true) << exported["standalone"];
    EXPECT_THAT(read_file(out / report), HasSubstr("13.0.88"));
    EXPECT_THAT(run({"tar", "-tzvf", exported["archive"]}).out,
                testing::AllOf(HasSubstr("/repro.sh"), HasSubstr(" 0/0 ")));
    for (const auto& entry : fs::directory_iterator(out)) {
      for (const std::string& secret :
           {std::string("wanda"), folder_.path().string(), build_prefix().string(), program_folder().string()}) {
        EXPECT_FALSE(contains(read_file(entry.path()), secret)) << entry.path() << " holds " << secret;
      }
    }
  }
  EXPECT_THAT(warpsmith({"export", finding["path"], "--out", folder_.path() / "github"}).out,
              HasSubstr("gh issue create --title '"));
  EXPECT_THAT(warpsmith({"export", finding["path"], "--out", folder_.path()}).err,
              HasSubstr("choose a new or empty folder"));
  EXPECT_THAT(warpsmith({"reduce", finding["path"]}).err, HasSubstr("only programs can be reduced"));
}

}  // namespace
}  // namespace warpsmith::test
