#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"
#include "generator/cuda/reduce/reduce.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "generator/cuda/triggers/workarounds.hpp"
#include "harness/languages/profiles.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

using Miscompiles = std::function<bool(const Program&)>;

/// A predicate that also checks the reducer's promise: every candidate is valid.
StillFails predicate(const Miscompiles& bug, size_t* failures = nullptr) {
  return [=](std::span<const Candidate> candidates, bool first_only) {
    std::vector<bool> fails(candidates.size());
    for (size_t i = 0; i < candidates.size(); ++i) {
      EXPECT_TRUE(run_reference(candidates[i].program));
      fails[i] = bug(candidates[i].program);
      if (fails[i] && failures != nullptr) ++*failures;
      if (fails[i] && first_only) break;
    }
    return fails;
  };
}

/// A compiler that makes this mistake with every expression.
Miscompiles misreads(const std::function<void(Expr&)>& mistake) {
  return [=](const Program& program) {
    Program wrong = program;
    each_expr(wrong, mistake);
    const ReferenceResult got = wrong == program ? ReferenceResult{} : guard_and_run(wrong);
    return !got.outputs.empty() && got.outputs[0].buffers != run_reference(program).outputs[0].buffers;
  };
}

/// A compiler that takes every `from` for a `to`.
Miscompiles confuses(const std::string& from, const std::string& to) {
  return misreads([=](Expr& e) {
    if (const Operation* other = e.op != nullptr && e.op->name == from ? find_operation(to, e.op->params) : nullptr)
      e.op = other;
  });
}

/// A bug that also needs the values in the last buffer of this program.
Miscompiles with_values_of(const Program& program, const Miscompiles& bug) {
  return [bug, output = run_reference(program).outputs[0].buffers.back()](const Program& p) {
    return bug(p) && std::ranges::count(run_reference(p).outputs[0].buffers, output) != 0;
  };
}

template <class T>
std::set<T> in_both(const std::set<T>& a, const std::set<T>& b) {
  std::set<T> both;
  std::ranges::set_intersection(a, b, std::inserter(both, both.end()));
  return both;
}

TEST(Reducer, GetsWrongCodeDownToAStatementOrTwoInEveryProfile) {
  const Miscompiles bug = confuses("max", "min");
  for (const Profile& profile : named_profiles()) {
    const std::vector<Case> cases = ProfileMix(profile.name).cases(0, 40, {});
    const auto failing = std::ranges::find_if(cases, [&](const Case& c) { return bug(tree_of(c)); });
    ASSERT_NE(failing, cases.end()) << profile.name;
    const Program reduced = reduce(tree_of(*failing), predicate(bug)).program;
    EXPECT_TRUE(bug(reduced));
    EXPECT_LE(count_statements(reduced), 2) << to_cuda(reduced);
    EXPECT_EQ(reduced.input_sets, 1);
    EXPECT_EQ(reduced.functions.size(), 1) << to_cuda(reduced);
  }
}

TEST(Reducer, KeepsEachConstructThatAFailureNeedsAndLittleElse) {
  std::vector<Case> cases = ProfileMix().cases(0, 400, {});
  std::ranges::move(ProfileMix("float").cases(0, 100, {}), std::back_inserter(cases));
  for (const char* trait :
       {"goto-into-loop", "switch", "barrier", "shuffle", "atomic_cas", "recursion", "function-pointer", "union",
        "bit-field", "copy", "pointer", "sin", "half_fma", "last-block"}) {
    const Miscompiles bug = [&](const Program& p) { return traits_of(p).contains(trait); };
    const auto failing = std::ranges::find_if(cases, [&](const Case& c) { return bug(tree_of(c)); });
    ASSERT_NE(failing, cases.end()) << trait;
    const Program reduced = reduce(tree_of(*failing), predicate(bug)).program;
    EXPECT_TRUE(bug(reduced));
    EXPECT_LE(count_statements(reduced), 6) << to_cuda(reduced);
  }
}

TEST(Reducer, RunsFewFailuresWhereTheyAreCostly) {
  const Miscompiles bug = [](const Program& p) { return traits_of(p).contains("goto-into-loop"); };
  const std::vector<Case> cases = ProfileMix("control").cases(0, 40, {});
  const Program& program = tree_of(*std::ranges::find_if(cases, [&](const Case& c) { return bug(tree_of(c)); }));
  size_t cheap = 0;
  size_t costly = 0;
  reduce(program, predicate(bug, &cheap));
  EXPECT_LE(count_statements(reduce(program, predicate(bug, &costly), {.failures_are_costly = true}).program), 3);
  EXPECT_LE(costly, 20);
  EXPECT_LT(costly, cheap);
}

TEST(Reducer, TriesFewerCandidatesForADraftAndFinishesIt) {
  const Miscompiles bug = [](const Program& p) {
    return std::ranges::includes(traits_of(p), Traits{"branch", "local-array", "loop", "shr"});
  };
  const std::vector<Case> cases = ProfileMix("arrays").cases(0, 40, {});
  const Program& program = tree_of(*std::ranges::find_if(cases, [&](const Case& c) { return bug(tree_of(c)); }));
  const Reduced draft = reduce(program, predicate(bug), {.thorough = false});
  const Reduced whole = reduce(program, predicate(bug));
  EXPECT_TRUE(bug(draft.program));
  EXPECT_LT(draft.candidates, whole.candidates);
  EXPECT_EQ(reduce(whole.program, predicate(bug)).program, whole.program);
}

TEST(Reducer, PutsAPlainSumInThePlaceOfAnIntrinsicThatEndsInOne) {
  const Miscompiles bug = [](const Program& p) {
    return !in_both(pairs_of(p), {Trigger{"add", "saturate"}, Trigger{"bfe", "saturate"}}).empty();
  };
  const Program program = program_with(
      "(body (set (at g1 thread) (cast u32 (ptx_add_sat (cast i32 (ptx_bfe thread 1:u32 4:u32)) 1:i32))))");
  EXPECT_THAT(pairs_of(reduce(program, predicate(with_values_of(program, bug))).program),
              ElementsAre(Trigger{"add", "saturate"}));
}

TEST(Reducer, WritesAWideValueOutWholeWhereOnlyItsUpperHalfIsWrong) {
  for (const char* body : {"(set (at g1 thread) (cast u32 (shr WIDE 32:u32)))",
                           "(if (lt WIDE 0x8000000000000000:u64) (then (set (at g1 thread) 1:u32)))"}) {
    const Program program = program_with("(body " + replace_all(body, "WIDE", "(brev (cast u64 thread))") + ")");
    const Miscompiles loses_upper_half = misreads([](Expr& e) {
      if (e.op != nullptr && e.op->name == "brev") e = cast(e.type, cast(Scalar::U32, e));
    });
    EXPECT_THAT(traits_of(reduce(program, predicate(loses_upper_half)).program), ElementsAre("brev")) << body;
  }
}

TEST(Reducer, NarrowsAWidenedOperationEvenIfThatTakesAGuard) {
  const Program program =
      program_with("(body (set (at g1 thread) (cast u32 (abs (cast i64 (cast i32 (shl thread 31:u32)))))))");
  const Miscompiles bug = [](const Program& p) { return !in_both(traits_of(p), {"abs", "abs64"}).empty(); };
  EXPECT_THAT(traits_of(reduce(program, predicate(with_values_of(program, bug))).program), Contains("abs"));
}

Program with_a_table() {
  const std::vector<Case> cases = ProfileMix("functions").cases(0, 100, {});
  return tree_of(*std::ranges::find_if(cases, [](const Case& c) {
    return std::ranges::any_of(tree_of(c).functions, [](const Function& f) { return f.targets.size() > 2; });
  }));
}

TEST(Reducer, CallsDirectlyWhereAPointerOnlyKeepsTheCalleeFromBeingInlined) {
  const Miscompiles bug = [](const Program& p) {
    return traits_of(p).contains("function-pointer") ||
           std::ranges::count(p.functions, Inlining::Never, &Function::inlining) != 0;
  };
  Program program = with_a_table();
  for (Function& function : program.functions) function.inlining = Inlining::Default;
  const Program reduced = reduce(program, predicate(bug)).program;
  ASSERT_EQ(reduced.functions.size(), 2) << to_cuda(reduced);
  EXPECT_EQ(reduced.functions[0].inlining, Inlining::Never);
}

TEST(Reducer, LeavesATableOnlyTheTargetsAndParametersThatAreNeeded) {
  const Miscompiles bug = [](const Program& p) { return traits_of(p).contains("function-pointer"); };
  const Program reduced = reduce(with_a_table(), predicate(bug)).program;
  ASSERT_EQ(reduced.functions.size(), 3) << to_cuda(reduced);
  EXPECT_EQ(reduced.functions[0].params, 0) << to_cuda(reduced);
  EXPECT_THAT(reduced.functions[1].targets, ElementsAre(0));
}

TEST(Reducer, GivesAnIdiomItsName) {
  for (const auto& [idiom, name] : {std::pair{"(sub (xor X S) S)", "abs"},
                                    {"(select (lt (cast i32 X) 0:i32) (neg X) X)", "abs"},
                                    {"(xor X (and (xor X thread) (neg (cast u32 (lt X thread)))))", "min_max"}}) {
    const std::string value = replace_all(replace_all(idiom, "S", "(cast u32 (shr (cast i32 X) 31:u32))"), "X",
                                          "(mul (at g0 thread) 0x9e3779b1:u32)");
    const Program program = program_with("(body (set (at g1 thread) " + value + "))");
    std::vector<Traits> named;
    for (const Edit& edit : passes::name_idioms(program)) {
      Program changed = program;
      edit.apply(changed);
      EXPECT_EQ(guard_and_run(changed).outputs.at(0).buffers, run_reference(program).outputs[0].buffers);
      named.push_back(traits_of(changed));
    }
    EXPECT_THAT(named, Contains(Traits{"mul", name})) << idiom;
  }
}

TEST(Reducer, DropsUnusedBuffersWhereAFailureNeedsTheAddressesInAnother) {
  const Miscompiles bug = [](const Program& p) { return contains(to_cuda(p), "[192 + t]"); };
  const Program program = program_with("(body (set (at (at g2 3:u32) thread) 1:u32))", "(output g2 u32[4][64])");
  EXPECT_EQ(reduce(program, predicate(bug)).program.globals.size(), 1);
}

TEST(Reducer, DropsArrivalsTogetherWithTheirWaits) {
  const Miscompiles bug = [](const Program& p) { return traits_of(p).contains("popc"); };
  const Program program = program_with(R"((body (if (lt thread 32:u32)
      (then (do (bar_arrive 1:u32 64:u32)) (set (at g2 thread) (cast u32 (popc thread))) (do (bar_sync 2:u32 64:u32)))
      (else (do (bar_sync 1:u32 64:u32)) (do (bar_arrive 2:u32 64:u32))))))",
                                       "(output g2 u32[64])");
  ASSERT_TRUE(run_reference(program));
  EXPECT_EQ(count_statements(reduce(program, predicate(bug)).program), 1);
}

TEST(Reducer, StopsWhenTheTimeIsUp) {
  const Program program = tree_of(ProfileMix().cases(0, 1, {})[0]);
  EXPECT_EQ(
      reduce(program, predicate([](const Program&) { return true; }), {.out_of_time = [] { return true; }}).program,
      program);
}

TEST(Triggers, FollowValuesThroughCastsAndVariables) {
  const Case c = case_with(R"((local v0 u64) (body (set v0 (cast u64 (mul_hi thread 0xffffffff:u32)))
      (set (at g1 thread) (cast u32 (sub v0 1:u64)))))");
  EXPECT_THAT(traits_of(tree_of(c)), ElementsAre("add64", "mul_hi"));
  EXPECT_THAT(pairs_of(tree_of(c)), ElementsAre(Trigger{"mul_hi", "add64"}));
}

TEST(Triggers, FollowValuesThroughJoinedHalves) {
  auto flows_with = [](const std::string& shift) {
    return pairs_of(program_with("(body (set (at g1 thread) (cast u32 (sub (or (shl (cast u64 thread) " + shift +
                                 ") (cast u64 (mul_hi thread 3:u32))) 1:u64))))"));
  };
  EXPECT_THAT(flows_with("32:u32"), Contains(Trigger{"mul_hi", "add64"}));
  EXPECT_THAT(flows_with("8:u32"), Not(Contains(Trigger{"mul_hi", "add64"})));
}

TEST(Triggers, HidingAPairKeepsTheOutputAndBothOperations) {
  int hidden = 0;
  for (const Case& c : ProfileMix().cases(0, 60, {})) {
    for (const Trigger& pair : pairs_of(tree_of(c))) {
      Program program = tree_of(c);
      ASSERT_TRUE(hide(program, pair));
      // A spelling may no longer fit.
      Program plain = tree_of(c);
      drop_spellings(plain, is_any);
      EXPECT_TRUE(std::ranges::includes(traits_of(program), traits_of(plain))) << pair.text();
      const ReferenceResult result = guard_and_run(program);
      ASSERT_TRUE(result) << pair.text() << ": " << result.refusal->message;
      EXPECT_EQ(result.outputs[0].buffers, c.expected[0].buffers) << pair.text();
      if (++hidden % 8 == 0) break;
    }
  }
  EXPECT_GT(hidden, 200);
}

TEST(Triggers, HidingATraitTakesItOut) {
  const std::vector<Case> cases = ProfileMix().cases(0, 300, {});
  for (const char* trait : {"goto-into-loop", "recursion", "mul_hi", "switch", "packed_add2"}) {
    int present = 0;
    int valid = 0;
    for (const Case& c : cases) {
      Program program = tree_of(c);
      if (!traits_of(program).contains(trait)) continue;
      ++present;
      if (!hide(program, {trait}) || !guard_and_run(program)) continue;
      EXPECT_FALSE(traits_of(program).contains(trait)) << trait;
      ++valid;
    }
    EXPECT_GT(present, 0) << trait;
    EXPECT_GE(valid * 10, present * 9) << trait;
  }
}

TEST(Workarounds, AreOfferedForEachShapeAndKeepTheOutput) {
  const Case c = case_with(R"((local v0 u32[2]) (local v1 u32*) (local v2 u32) (local v3 u32) (body
      (set v3 (call f0 thread))
      (for v2 0:u32 (lt v2 2:u32) (add v2 1:u32) (body (set (at v0 v2) v2) (set v3 (mul (brev v3) 3:u32))))
      (set v1 (address (at v0 (and thread 1:u32))))
      (set (at g1 thread) (add v3 (at v1 0:u32)))))",
                           "(function f0 u32 default (param v0 u32) (body (return (not v0))))");
  std::string advice;
  for (const Rewritten& rewritten : workarounds_for(tree_of(c))) {
    const auto changed = try_case(rewritten.program);
    if (changed && changed->expected[0].buffers == c.expected[0].buffers) advice += rewritten.advice + "\n";
  }
  for (const char* part : {"declare `a` `volatile`", "declare `func` `__noinline__`", "#pragma unroll 1",
                           "split the loop over `i`", "in place of the pointer `ptr`",
                           "pass `__brev(a)` through a `volatile`", "through a `__noinline__` function"}) {
    EXPECT_THAT(advice, HasSubstr(part));
  }
}

}  // namespace
}  // namespace warpsmith::test
