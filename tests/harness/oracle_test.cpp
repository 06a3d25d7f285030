#include "harness/model/oracle.hpp"

#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

std::vector<ExpectedOutput> expected() { return {{{"", "aaaabbbb"}}}; }

Outcome ran(const char* level, const std::string& bytes, bool guards_intact = true) {
  return {.level = level, .state = Outcome::State::Ran, .outputs = {{{"", bytes}, guards_intact}}};
}

Outcome at(const char* level, Outcome outcome) {
  outcome.level = level;
  return outcome;
}

std::string bytes_of(double value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

TEST(Oracle, PassesWhatAgrees) {
  const Verdict verdict = judge(expected(), std::array{ran("O0", "aaaabbbb"), ran("O3", "aaaabbbb")});
  EXPECT_FALSE(verdict.kind);
  EXPECT_THAT(verdict.passing, ElementsAre("O0", "O3"));
}

TEST(Oracle, NamesTheLevelsAndTheFirstWrongWord) {
  const Verdict verdict = judge(expected(), std::array{ran("O0", "aaaabbbc"), ran("O3", "aaaabbbb")});
  EXPECT_EQ(verdict.kind, Kind::WrongOutput);
  EXPECT_THAT(verdict.failing, ElementsAre("O0"));
  EXPECT_EQ(verdict.mismatch->offset, 4);
  EXPECT_EQ(verdict.mismatch->actual, 0x63626262);
  EXPECT_FALSE(verdict.suspect_reference);
}

TEST(Oracle, SuspectsTheReferenceOnlyIfAllAgreeAgainstIt) {
  EXPECT_TRUE(judge(expected(), std::array{ran("O0", "aaaacccc"), ran("O3", "aaaacccc")}).suspect_reference);
  EXPECT_FALSE(judge(expected(), std::array{ran("O0", "aaaacccc"), ran("O3", "aaaadddd")}).suspect_reference);
  EXPECT_TRUE(
      judge(expected(), std::array{at("O0", failed(Kind::KernelHang, "")), at("O3", failed(Kind::KernelHang, ""))})
          .suspect_reference);
}

TEST(Oracle, SeesAWriteToAGuardZone) {
  EXPECT_EQ(judge(expected(), std::array{ran("O3", "aaaabbbb", false)}).detail, "a write outside the buffers");
}

TEST(Oracle, TakesTheGravestKind) {
  const Verdict verdict =
      judge(expected(), std::array{ran("O1", "xxxxxxxx"), at("O3", failed(Kind::CompilerCrash, "SIGSEGV"))});
  EXPECT_EQ(verdict.kind, Kind::CompilerCrash);
  EXPECT_THAT(verdict.failing, ElementsAre("O3"));
}

TEST(Oracle, NeverBlamesWhatCouldNotBeTried) {
  const Verdict verdict = judge(expected(), std::array{ran("O0", "aaaabbbb"), at("O3", inconclusive("no memory"))});
  EXPECT_FALSE(verdict.kind);
  EXPECT_TRUE(verdict.incomplete);
}

TEST(Oracle, ComparesWithTheFirstLevelWhereThereIsNoReference) {
  EXPECT_THAT(judge({}, std::array{ran("O0", "aaaa"), ran("O2", "aaaa"), ran("O3", "aaab")}).failing,
              ElementsAre("O3"));
}

TEST(Oracle, ForgivesAnApproximationOnlyWithinItsBound) {
  const std::vector<ExpectedOutput> reference{{{"", bytes_of(1.0)}, {{1, 0, 1e-9}}}};
  EXPECT_FALSE(judge(reference, std::array{ran("O3", bytes_of(1 + 1e-10))}).kind);
  EXPECT_TRUE(judge(reference, std::array{ran("O3", bytes_of(1 + 1e-8))}).kind);
  EXPECT_TRUE(judge(reference, std::array{ran("O3", bytes_of(NAN))}).kind);
}

}  // namespace
}  // namespace warpsmith::test
