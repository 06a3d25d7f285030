// A folder of a user's own PTX as a corpus.
#include "harness/corpus/corpus_files.hpp"
#include "harness/languages/languages.hpp"
#include "harness/languages/users_ptx.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// Each thread gets its word of `data` in %value, and stores %result.
std::string users_module(const std::string& body, const std::string& before = "") {
  return ".version 7.8\n.target sm_90a\n.address_size 64\n" + before + R"(
.visible .entry work(.param .u64 data) .reqntid 32 {
  .reg .u64 %place; .reg .u32 %index; .reg .f32 %value, %result;
  ld.param.u64 %place, [data]; mov.u32 %index, %tid.x; mad.wide.u32 %place, %index, 4, %place;
  ld.global.f32 %value, [%place];
  )" + body +
         "\n  st.global.f32 [%place], %result;\n  ret;\n}\n";
}

TEST(UsersKernel, WhatItComputesIsMadeFixed) {
  const TakenKernel fused =
      take_ptx_kernel(users_module("mul.f32 %result, %value, %value; add.f32 %result, %result, %value;"), "work");
  ASSERT_TRUE(fused.program) << fused.obstacle;
  EXPECT_TRUE(fused.compared && !fused.made_exact);
  EXPECT_THAT(fused.program->kernel().source, testing::AllOf(HasSubstr("mul.rn.f32"), HasSubstr("add.rn.f32")));
  EXPECT_EQ(fused.program->lacks({}), std::nullopt) << "no instruction needs sm_90a";

  const TakenKernel quotient = take_ptx_kernel(users_module("div.full.f32 %result, %value, 0f40400000;"), "work");
  EXPECT_TRUE(quotient.compared && quotient.made_exact);
  const TakenKernel partly = take_ptx_kernel(users_module(R"(.reg .pred %low; setp.lt.u32 %low, %index, 4;
@%low neg.f32 %result, %value; shfl.sync.idx.b32 %result, %result, 0, 31, -1;)"),
                                             "work");
  EXPECT_TRUE(partly.compared) << "lanes with no value take part in the shuffle: " << partly.obstacle;
  const TakenKernel sum = take_ptx_kernel(
      users_module("ld.param.u64 %place, [data]; red.global.add.f32 [%place+4096], %value; ret;"), "work");
  ASSERT_TRUE(sum.program) << sum.obstacle;
  EXPECT_FALSE(sum.compared) << "the order of the sum is open";
}

TEST(UsersKernel, ItsMutantsAreValidAndPrivateAndShareAUnit) {
  std::vector<ProgramPtr> parents{
      take_ptx_kernel(users_module("ld.const.f32 %result, [table+4]; sub.f32 %result, %result, %value;",
                                   ".const .f32 table[2] = {1.0, 2.0};"),
                      "work")
          .program};
  for (const char* name : {"triton_softmax", "inductor_0"}) {
    const std::string text = read_file(fixture(fmt::format("real-ptx/{}.ptx", name)));
    const TakenKernel taken = take_ptx_kernel(text, kernels_in_ptx(text).at(0));
    ASSERT_TRUE(taken.program) << taken.obstacle;
    parents.push_back(taken.program);
  }
  Random random(1);
  std::vector<Case> mutants;
  size_t changed_outputs = 0;
  for (const ProgramPtr& parent : parents) {
    for (int i = 0; i < 10; ++i) {
      const ProgramPtr child = parent->mutate(nullptr, {}, {}, random);
      if (!child) continue;
      EXPECT_TRUE(has_users_kernel(child->text()));
      mutants.push_back(make_case(parse_any_program(child->text())));
      changed_outputs += mutants.back().expected[0].buffers != parent->kernel().expected[0].buffers ? 1 : 0;
    }
  }
  EXPECT_GE(mutants.size(), 20);
  EXPECT_GE(changed_outputs, 15);
  const TemporaryFolder folder;
  write_file(folder.path() / "unit.ptx", make_unit(pointers_to(mutants)).source);
  const Ran built = run({build_prefix() / "bin/ptxas", "-O0", "-arch=sm_90", folder.path() / "unit.ptx", "-o",
                         folder.path() / "unit.cubin"});
  EXPECT_EQ(built.status, 0) << built.err;
}

class UsersCorpus : public testing::Test {
 protected:
  UsersCorpus() {
    write_scratch_files(cache_,
                        {{"A/cube.ptx", users_module("mul.f32 %result, %value, %value; neg.f32 %result, %result;")},
                         {"A/cube.json", "{}"},
                         {"B/C/broken.ptx", "no PTX"}});
  }

  TemporaryFolder folder_;
  fs::path cache_ = folder_.path() / "cache";
  ScopedVariable driver_{"WARPSMITH_DRIVER", fake("libcuda.so.1")};
  ScopedVariable toolkits_{"WARPSMITH_TOOLKITS", fake("")};
};

TEST_F(UsersCorpus, ReplayAndMinimizeNameTheUsersFiles) {
  const Ran replayed = warpsmith({"corpus", "replay", cache_, "--json"});
  EXPECT_EQ(replayed.status, 3) << "one file was not tested";
  EXPECT_THAT(replayed.err, HasSubstr("took 1 of 1 kernel, from 1 of 2 PTX files"));
  EXPECT_THAT(replayed.json()["untested"].dump(), testing::AllOf(HasSubstr("broken.ptx"), Not(HasSubstr("cube"))));

  const ScopedVariable planted("FAKE_DRIVER_PLANT", R"(neg\.f32=abs.f32)");
  EXPECT_EQ(warpsmith({"corpus", "replay", cache_, "--json"}).json()["findings"][0]["path"],
            (cache_ / "A/cube.ptx").string());

  const Ran minimized = warpsmith({"corpus", "minimize", cache_, folder_.path() / "small", "--toolkit", real_toolkit(),
                                   "--levels", "O3", "--json"});
  EXPECT_EQ(minimized.json()["programs_after"], 1) << minimized.err;
  EXPECT_TRUE(has_users_kernel(read_program_text(corpus_files(folder_.path() / "small").at(0))));
}

TEST_F(UsersCorpus, ACampaignFindsABugNearAKernelAndAnExportKeepsItPrivate) {
  // The kernel itself has no guard.
  const ScopedVariable planted("FAKE_DRIVER_PLANT", R"(@!?%m\d+_p\d+ (neg|mul)=$1)");
  const Ran ran = warpsmith({"run",
                             "--language",
                             "ptx",
                             "--corpus",
                             cache_,
                             "--mutate",
                             "100",
                             "--count",
                             "24",
                             "--batch",
                             "4",
                             "--jobs",
                             "1",
                             "--seed",
                             "1",
                             "--levels",
                             "O0,O3",
                             "--dir",
                             folder_.path() / "run",
                             "--json"});
  ASSERT_THAT(ran.json()["findings"], Not(IsEmpty())) << ran.err;
  const std::string finding = ran.json()["findings"][0]["path"];
  const Ran refused = warpsmith({"export", finding, "--out", folder_.path() / "out"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--with-private"));
  EXPECT_FALSE(fs::exists(folder_.path() / "out"));
}

}  // namespace
}  // namespace warpsmith::test
