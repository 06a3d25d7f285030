// Records in shared memory, in initialized tables, and with pointers in them.
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

TEST(Records, ADeviceTableIsPrintedWithItsValues) {
  const Case c = case_with("(body (set (at g1 thread) (cast u32 (field 1 (at g2 (and thread 1:u32))))))",
                           "(struct r0 i8 u64 f32[1]) (constant g2 r0[2] device (data 1 2 0x3f800000 0xff 5 0))");
  EXPECT_THAT(
      c.source,
      HasSubstr("__device__ Record table[2] = {{(signed char)1, 2ull, {1.0f}}, {(signed char)-1, 5ull, {0.0f}}};"));
  EXPECT_EQ(words_of(c.expected[0].buffers[1])[3], 5);
}

TEST(Records, TwoThreadsRaceForTheMembersOfAUnion) {
  auto writing = [](const std::string& element) {
    return run_reference(
        program_with(fmt::format("(body (if (eq thread 0:u32) (then (set (field 0 (at g2 0:u32)) 1:u32)))"
                                 " (if (eq thread 1:u32) (then (set (field 1 (at g2 {})) 1:u16))))",
                                 element),
                     "(union r0 u32 u16) (shared g2 r0[2])"));
  };
  EXPECT_TRUE(writing("1:u32"));
  EXPECT_EQ(writing("0:u32").refusal.value().violation, Violation::DataRace);
}

TEST(Records, APointerInOneReachesItsTargetAndCannotOutliveIt) {
  const std::string view = "(struct r0 u8 u32*) ";
  const Case c = case_with(
      "(local v0 r0) (body (set (field 0 v0) 7:u8) (set (field 1 v0) (address (at g1 thread))) (do (call f0 v0)))",
      view + "(function f0 void noinline (param v0 r0) (body (set (at (field 1 v0) 0:u32) (cast u32 (field 0 v0)))))");
  EXPECT_EQ(words_of(c.expected[0].buffers[1])[9], 7);
  for (const auto& [declarations, why] : std::vector<std::pair<std::string, std::string>>{
           {"(function f0 r0 default (param v0 r0) (body (return v0)))", "returns a pointer"},
           {"(function f0 void default (param v0 r0[1]) (body))", "by reference"},
           {"(function f0 void default (param v0 r0*) (body))", "by reference"},
           {"(shared g2 r0[2])", "a global holds"}})
    EXPECT_THAT([&] { program_with("(body)", view + declarations); }, ThrowsMessage<MalformedProgram>(HasSubstr(why)));
}

TEST(Records, EachShapeCanBeHiddenInMostPrograms) {
  const std::vector<Case> cases = ProfileMix("shapes").cases(0, 40, {});
  for (const std::string name : {"shared-record", "pointer-field", "device-data"}) {
    int present = 0;
    int hidden = 0;
    for (const Case& c : cases) {
      Program program = tree_of(c);
      if (!hide(program, name)) continue;
      ++present;
      hidden += guard_and_run(program) && !traits_of(program).contains(name) ? 1 : 0;
    }
    EXPECT_GT(present, 10) << name;
    EXPECT_GT(hidden, present * 3 / 4) << name;
  }
}

}  // namespace
}  // namespace warpsmith::test
