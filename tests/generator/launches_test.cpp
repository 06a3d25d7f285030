// Launches that are made up for kernels of which only the PTX is known.
#include "generator/ptx/launches/launches.hpp"

#include "generator/ptx/form/entries.hpp"
#include "generator/ptx/form/text.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// The body has the thread in %t.
ptx::MadeLaunches launches_for(const std::string& parameters, const std::string& body,
                               const ptx::LaunchHints& hints = {}) {
  const ptx::Module module = ptx::parse(
      ".version 8.0\n.target sm_90\n.address_size 64\n.extern .shared .align 4 .b8 tile[];\n.entry k(" + parameters +
      ") { .reg .b64 %p, %q; .reg .b32 %t, %n, %v; .reg .f32 %f; .reg .pred %go; mov.u32 %t, %tid.x;\n" + body +
      "\nret; }");
  return ptx::make_launches(module, "k", hints);
}

TEST(Launches, RunMostOfEachRealKernel) {
  for (const fs::path& file : matching_paths(fixture("real-ptx"), "*.ptx")) {
    const std::string text = read_file(file);
    const ptx::Entry kernel = ptx::entries_of(text).kernels.at(0);
    const ptx::MadeLaunches made = ptx::make_launches(ptx::parse(text), kernel.name);
    ASSERT_GE(made.launches.size(), 2) << file << ": " << made.obstacle;
    EXPECT_GE(made.coverage.percent(), 85) << file;
    EXPECT_EQ(made.launches[0].launch.shape.block, kernel.block) << file;
  }
}

TEST(Launches, TheKernelsUseTellsPointersFromSizesAndFloatsFromIntegers) {
  const ptx::MadeLaunches made = launches_for(".param .u64 n, .param .u64 x", R"(
ld.param.u64 %q, [n]; cvt.u64.u32 %p, %t; setp.ge.u64 %go, %p, %q; @%go ret;
ld.param.u64 %p, [x]; mad.wide.u32 %p, %t, 4, %p; ld.global.b32 %f, [%p]; neg.f32 %f, %f; st.global.b32 [%p], %f;)");
  ASSERT_THAT(made.launches, Not(IsEmpty())) << made.obstacle;
  const std::vector<Argument>& arguments = made.launches[0].launch.arguments;
  EXPECT_TRUE(arguments[0].by_value);
  EXPECT_FALSE(arguments[1].by_value);
  EXPECT_EQ(arguments[1].element, "f32");
  EXPECT_FALSE(made.launches[0].extreme);
  EXPECT_TRUE(std::ranges::any_of(made.launches, [](const ptx::MadeLaunch& one) {
    return std::ranges::count(words_of(one.launch.arguments[1].bytes), 0x80000000) != 0;
  })) << "some launch has a negative zero";
}

TEST(Launches, APointerInARecordGetsABuffer) {
  const ptx::MadeLaunches made =
      launches_for(".param .align 8 .b8 r[16]",
                   "ld.param.u32 %v, [r]; ld.param.u64 %p, [r+8]; mad.wide.u32 %p, %t, 4, %p; st.global.b32 [%p], %v;");
  ASSERT_THAT(made.launches, Not(IsEmpty())) << made.obstacle;
  EXPECT_EQ(made.launches[0].launch.arguments.at(1).held_in, (PlaceInRecord{0, 8}));
}

TEST(Launches, TheSearchFindsAModeAndTheSharedMemoryThatItNeeds) {
  const ptx::MadeLaunches made = launches_for(".param .u64 x, .param .u32 mode", R"(
ld.param.u32 %n, [mode]; setp.ne.u32 %go, %n, 4711; @%go ret;
mov.u32 %n, tile; mad.lo.u32 %n, %t, 4, %n; st.shared.b32 [%n+20000], %t; ld.shared.b32 %v, [%n+20000];
ld.param.u64 %p, [x]; mad.wide.u32 %p, %t, 4, %p; st.global.b32 [%p], %v;)");
  ASSERT_THAT(made.launches, Not(IsEmpty())) << made.obstacle;
  EXPECT_THAT(words_of(made.launches[0].launch.arguments[1].bytes), ElementsAre(4711));
  EXPECT_GT(made.launches[0].launch.shared_bytes, 20000);
}

TEST(Launches, AFarOverrunDoesNotPassAsAnAccessToAnotherBuffer) {
  for (const int bit : {28, 29, 30}) {
    const std::string body = fmt::format(
        "ld.param.u64 %q, [y]; ld.param.u64 %p, [x]; st.global.b32 [%q], 1; ld.global.b32 %v, [%p+{}];", 1 << bit);
    EXPECT_THAT(launches_for(".param .u64 x, .param .u64 y, .param .u64 .ptr z", body).launches, IsEmpty()) << bit;
  }
}

TEST(Launches, NoneIsKeptThatRacesOrWritesNothing) {
  const std::string racy = "ld.param.u64 %p, [x]; st.global.b32 [%p], %t;";
  EXPECT_THAT(launches_for(".param .u64 x", racy, {.block = {{32, 1, 1}}}).launches, IsEmpty());
  EXPECT_EQ(launches_for(".param .u64 x", racy).launches.at(0).launch.shape.block_threads(), 1);
  EXPECT_THAT(launches_for(".param .u64 x", "").obstacle, HasSubstr("changes none of its buffers"));
}

}  // namespace
}  // namespace warpsmith::test
