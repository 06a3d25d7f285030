// Output features, and the cover that keeps them all.
#include "generator/core/random.hpp"
#include "harness/corpus/cover.hpp"
#include "harness/corpus/observe.hpp"
#include "harness/languages/profiles.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

std::vector<Fact> facts_of(const FunctionFacts& function, Aspect aspect) {
  std::vector<Fact> facts;
  std::ranges::copy_if(function.facts, std::back_inserter(facts), [&](const Fact& f) { return f.aspect == aspect; });
  return facts;
}

std::vector<Fact> ptx_facts(const std::string& body, Aspect aspect) {
  return facts_of(scan_ptx(".visible .entry k(\n.param .u64 p\n)\n{\n" + body + "\n}\n").at(0), aspect);
}

TEST(OutputFeatures, APairIsAResultAndItsUseWhateverStandsBetween) {
  const auto direct = ptx_facts("neg.s32 %r1, %r0;\nmax.s32 %r2, %r1, %r0;", Aspect::PtxPair);
  ASSERT_EQ(direct.size(), 1);
  EXPECT_EQ(
      ptx_facts("neg.s32 %a, %b; // max\nadd.s32 %c, %b, 1;\n{ mov.b32 %d, %a; max.s32 %e, 1, %d; }", Aspect::PtxPair),
      direct);
  EXPECT_NE(ptx_facts("max.s32 %r1, %r0, 1;\nneg.s32 %r2, %r1;", Aspect::PtxPair), direct);
  EXPECT_THAT(ptx_facts("neg.s32 %r1, %r0;\nmax.s32 %r2, %r0, %r0;", Aspect::PtxPair), IsEmpty());
}

TEST(OutputFeatures, AJumpIntoALoopIsAnotherShape) {
  const std::string loop = "$L1:\nadd.s32 %r1, %r1, 1;\n$L2:\nadd.s32 %r1, %r1, 1;\n@%p1 bra $L1;\n$L3:\nret;";
  const auto plain = ptx_facts("@%p1 bra $L3;\n" + loop, Aspect::PtxLoop);
  ASSERT_EQ(plain.size(), 1);
  EXPECT_EQ(ptx_facts("@%p1 bra $L1;\n" + loop, Aspect::PtxLoop), plain);
  EXPECT_NE(ptx_facts("@%p1 bra $L2;\n" + loop, Aspect::PtxLoop), plain);
}

/// NVRTC's PTX for one source differs a little from process to process.
void expect_alike(const OutputFeatures& one, const OutputFeatures& other) {
  OutputFeatures different;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(different));
  EXPECT_GT(one.size(), 30);
  EXPECT_LT(10 * different.size(), one.size() + other.size());
}

class RealFeatures : public testing::Test {
 protected:
  std::vector<OutputFeatures> features(std::span<const Case> cases, const char* levels) {
    return observe(lab_, pointers_to(cases), nvrtc().parse_levels(levels), {.build = {.minimal = true}}).features;
  }

  Sandbox sandbox_;
  Lab lab_{sandbox_, {.target = "compile", .toolkit = real_toolkit()}};
};

TEST_F(RealFeatures, AreTheSameAloneAsInAUnitAndDifferByLevel) {
  std::vector<Case> cases = ProfileMix("functions").cases(1, 20, {});
  // A kernel that calls through a pointer gets a copy of each function in its unit that could be meant.
  std::erase_if(cases, [](const Case& c) { return contains(c.source, "(*func"); });
  for (const char* level : {"O3", "debug"}) {
    const std::vector<OutputFeatures> together = features(cases, level);
    for (const size_t i : {size_t{1}, cases.size() - 1}) expect_alike(features({&cases[i], 1}, level)[0], together[i]);
  }
  EXPECT_NE(features({cases.data(), 1}, "O0"), features({cases.data(), 1}, "O3"));
}

TEST_F(RealFeatures, AreTheSameWhenLevelsShareTheirFrontEnd) {
  const std::vector<Case> cases = ProfileMix().cases(1, 12, {});
  std::map<bool, std::map<std::string, Build>> builds;
  for (const bool shared : {false, true}) {
    const std::function<void(const Unit&, const Level&, const Build&)> keep =
        [&](const Unit&, const Level& level, const Build& build) { builds[shared][level.name] = build; };
    lab_.run(pointers_to(cases), nvrtc().parse_levels("O0,fc-max,O3"),
             {.build = {.minimal = true, .share_front_end = shared}}, keep);
  }
  const Unit unit = make_unit(pointers_to(cases));
  for (const Level& level : nvrtc().parse_levels("O0,fc-max,O3")) {
    const Build& shared = builds[true].at(level.name);
    EXPECT_EQ(contains(shared.code.cubin, "before_ptx"), level.name == "O0");
    const std::vector<OutputFeatures> plain = features_of(unit, level, builds[false][level.name]);
    const std::vector<OutputFeatures> from_ptx = features_of(unit, level, shared);
    for (size_t i = 0; i < cases.size(); ++i) expect_alike(from_ptx[i], plain[i]);
  }
}

TEST_F(RealFeatures, ACubinGivesRegistersAndSpills) {
  const Case hungry{.source =
                        "extern \"C\" __global__ void k(volatile float* p) { float v[40];\n#pragma unroll\n"
                        "for (int i = 0; i < 40; ++i) v[i] = p[i];\n#pragma unroll\n"
                        "for (int i = 0; i < 40; ++i) p[i] = v[39 - i]; }",
                    .kernel = "k"};
  const Build free = lab_.build(make_unit({&hungry}), nvrtc().level("O3"), {});
  const Build tight = lab_.build(make_unit({&hungry}), nvrtc().level("low-registers"), {});
  const FunctionFacts roomy = scan_cubin(free.code.cubin).at(0);
  EXPECT_EQ(roomy.name, "k");
  EXPECT_EQ(roomy.local_bytes, 0);
  EXPECT_GE(facts_of(roomy, Aspect::Registers).at(0).first, 40 / 8);
  EXPECT_THAT(facts_of(roomy, Aspect::SassPair), Not(IsEmpty()));
  EXPECT_GT(scan_cubin(tight.code.cubin).at(0).local_bytes, 0);
  EXPECT_THAT(scan_cubin(free.code.cubin.substr(0, 100)), IsEmpty());
}

TEST(Cover, BeatsTheGreedyChoiceAndPrefersSmallPrograms) {
  // Greedy takes the third, the fourth and the fifth. Two halves are enough.
  const std::vector<CoverItem> items{{{0, 1, 2, 3, 4, 5, 6}, 90},
                                     {{7, 8, 9, 10, 11, 12, 13}, 90},
                                     {{0, 1, 2, 3, 7, 8, 9, 10}, 10},
                                     {{4, 5, 11, 12}, 10},
                                     {{6, 13}, 10},
                                     {{0, 1, 2, 3, 4, 5, 6}, 50},
                                     {{}, 1}};
  EXPECT_THAT(smallest_cover(items), testing::UnorderedElementsAre(1, 5));
  EXPECT_THAT(smallest_cover({}), IsEmpty());
}

TEST(Cover, KeepsEveryFeatureAndNothingSpare) {
  Random random(1);
  std::vector<CoverItem> items(400);
  FeatureSet all;
  for (CoverItem& item : items) {
    item.bytes = random.below(1000);
    for (u32 n = random.between(1, 60); n > 0; --n) item.features.push_back(random.below(1 + random.below(600)));
    sort_unique(item.features);
    all.insert(item.features);
  }
  const std::vector<size_t> cover = smallest_cover(items);
  for (size_t left_out = 0; left_out <= cover.size(); ++left_out) {
    FeatureSet kept;
    for (size_t i = 0; i < cover.size(); ++i) {
      if (i != left_out) kept.insert(items[cover[i]].features);
    }
    EXPECT_EQ(kept.size() == all.size(), left_out == cover.size());
  }
}

}  // namespace
}  // namespace warpsmith::test
