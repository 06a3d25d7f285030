// C++ as other spellings of the same tree.
#include "generator/cuda/program/spelling.hpp"

#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/mutate/mutate.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/reduce/reduce.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/spelled.hpp"

namespace warpsmith::test {
namespace {

Program reduced_while(const Program& program, const std::function<bool(const Program&)>& fails) {
  auto judge_all = [&](std::span<const Candidate> candidates, bool) {
    std::vector<bool> answers;
    for (const Candidate& one : candidates) answers.push_back(fails(one.program));
    return answers;
  };
  return reduce(program, judge_all).program;
}

TEST(Spellings, EachIsGeneratedStoredAndHiddenWithTheSameOutput) {
  const std::vector<Case> cases = cases_with_every_spelling();
  for (const Spelling& spelling : spellings()) {
    const auto found = std::ranges::find_if(cases, [&](const Case& c) { return has_spelling(tree_of(c), spelling); });
    ASSERT_NE(found, cases.end()) << spelling.name;
    EXPECT_EQ(find_spelling(spelling.name), &spelling);
    EXPECT_EQ(parse_program(to_text(tree_of(*found))), tree_of(*found)) << spelling.name;
    Program plain = tree_of(*found);
    ASSERT_TRUE(hide(plain, spelling.name));
    EXPECT_FALSE(traits_of(plain).contains(spelling.name));
    EXPECT_EQ(run_reference(plain).outputs.at(0).buffers, found->expected[0].buffers) << spelling.name;
  }
}

TEST(Spellings, OneThatDoesNotFitIsPrintedPlainly) {
  const std::string store = "(body (set (at g1 thread) (as value-parameter (add thread ";
  EXPECT_THAT(to_cuda(program_with(store + "5:u32))))")), HasSubstr("out[t] = add_u32_value_parameter<5u>(t);"));
  EXPECT_THAT(to_cuda(program_with(store + "thread))))")), HasSubstr("out[t] = t + t;"));
  EXPECT_THAT(to_cuda(program_with("(body (as statement-lambda (if (eq thread 0:u32) (then (return)))))")),
              Not(HasSubstr("[&]")));
}

TEST(Spellings, TheCompilerEvaluatesOnlyCallsThatTheReferenceHasRun) {
  const std::string function = "(function f0 i32 default (as constexpr-call) (param v0 i32) (body (return (neg v0))))";
  const std::string call = "(set v0 (call f0 7:i32))";
  EXPECT_THAT(to_cuda(program_with("(local v0 i32) (body " + call + ")", function)), HasSubstr("Constant<func(7)>"));
  EXPECT_THAT(to_cuda(program_with("(local v0 i32) (body (if (eq thread 99:u32) (then " + call + ")))", function)),
              Not(HasSubstr("constexpr")));
}

TEST(Spellings, AreStoredInTheSecondFormat) {
  const Program stored = parse_program(read_file(fixture("formats/program-2.wsp")));
  EXPECT_TRUE(stored.cpp20);
  EXPECT_TRUE(run_reference(stored));
  EXPECT_THAT(traits_of(stored),
              testing::IsSupersetOf({"base-class", "enum", "function-template", "range-for", "fold"}));
  EXPECT_EQ(parse_program(to_text(stored)), stored);
  for (const char* body : {"(body (as fold (return)))", "(body (as nothing (return)))"})
    EXPECT_THAT([&] { program_with(body); }, ThrowsMessage<MalformedProgram>(HasSubstr("a spelling for this kind")));
}

TEST(Spellings, AFaultInOneReducesToItAlone) {
  const std::vector<Case> cases = cases_with_every_spelling();
  for (const char* name : {"mutable-lambda", "multiple-bases", "range-for", "class-template", "std-tuple"}) {
    auto fails = [&](const Program& p) { return has_spelling(p, *find_spelling(name)) && traits_of(p).size() > 1; };
    const Program reduced =
        reduced_while(tree_of(*std::ranges::find_if(cases, [&](const Case& c) { return fails(tree_of(c)); })), fails);
    EXPECT_FALSE(any_spelling(reduced, [&](const Spelling& s) { return s.name != name; })) << to_cuda(reduced);
    EXPECT_FALSE(reduced.cpp20);
    EXPECT_LE(count_statements(reduced), 4) << to_cuda(reduced);
  }
}

TEST(Spellings, TidyingKeepsEachSoThatNoOtherEditSeemsToCureItsFault) {
  auto spelled_values = [](const Program& program) {
    size_t count = 0;
    each_expr(program.kernel().body, [&](const Expr& e) { count += e.spelling != nullptr ? 1 : 0; });
    return count;
  };
  for (const Case& one : ProfileMix("cpp").cases(0, 40, {})) {
    Program tidy = tree_of(one);
    remove_unused(tidy);
    EXPECT_EQ(spelled_values(tidy), spelled_values(tree_of(one))) << one.source;
  }
}

TEST(Spellings, AFaultInAnOperationReducesToPlainC) {
  auto fails = [](const Program& p) { return traits_of(p).contains("min_max"); };
  const std::vector<Case> cases = ProfileMix("cpp").cases(256, 20, {});
  const auto found = std::ranges::find_if(cases, [&](const Case& c) { return fails(tree_of(c)) && c.needs.cpp20; });
  ASSERT_NE(found, cases.end());
  EXPECT_FALSE(any_spelling(reduced_while(tree_of(*found), fails), is_any));
}

TEST(Spellings, KeepToTheUsersStandardAndToolkit) {
  const Platform older{.toolkit = 1206, .standard = 17, .generic_lambdas = false};
  for (const char* profile : {"cpp", "libraries"}) {
    for (const Case& c : ProfileMix(profile).cases(256, 20, older)) {
      EXPECT_FALSE(c.needs.cpp20);
      EXPECT_FALSE(c.has_libraries());
      EXPECT_THAT(c.source, Not(HasSubstr("](auto ")));
    }
  }
}

TEST(Spellings, MutantsGetOthers) {
  Random random(1);
  int gained = 0;
  for (const Case& c : ProfileMix("cpp").cases(0, 30, {})) {
    const auto child = mutate(tree_of(c), {}, random);
    gained += child && any_spelling(*child, [&](const Spelling& s) { return !has_spelling(tree_of(c), s); }) ? 1 : 0;
  }
  EXPECT_GE(gained, 5);
}

// With ptxas 13.0 this program hits an illegal instruction: the first kernel gets a copy of the function with a wrong
// type.
TEST(Spellings, ASecondKernelThatCallsTheSameFunctionStandsAfterTheFirst) {
  const std::string source = load_program(fixture("shared-function.wsp")).source;
  const size_t second = source.find("__global__ void also_func(unsigned* ptr, unsigned* ptr2) {\n  func(ptr, ptr2);");
  ASSERT_NE(second, std::string::npos) << source;
  EXPECT_LT(source.find("__global__ void k("), second);
}

}  // namespace
}  // namespace warpsmith::test
