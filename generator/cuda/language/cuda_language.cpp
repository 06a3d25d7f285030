#include "generator/cuda/language/cuda_language.hpp"

#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/explain/explain.hpp"
#include "generator/cuda/explain/words.hpp"
#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/mutate/liveness.hpp"
#include "generator/cuda/mutate/mutate.hpp"
#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/reduce.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/constructs.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "generator/cuda/triggers/workarounds.hpp"

namespace warpsmith {
namespace {

ProgramPtr steered(Program program, std::span<const Trigger> avoided) {
  for (const Trigger& trigger : avoided) hide(program, trigger);
  return checked(std::move(program));
}

std::string what_it_needs(const Operation& op, const Platform& here) {
  if (op.toolkit > here.toolkit) return fmt::format("is newer than CUDA {}.{}", here.toolkit / 100, here.toolkit % 100);
  if (op.scope == SyncScope::Cluster && !here.clusters) return "needs a cluster, which this compiler cannot declare";
  if (op.last_arch != 0 && here.arch > op.last_arch) return fmt::format("ends with sm_{}", op.last_arch);
  return fmt::format("needs sm_{}{}", op.arch, op.specific ? "a" : "");
}

class CudaProgram : public AnyProgram {
 public:
  /// With no `expected`, the reference runs again when that is needed.
  static ProgramPtr make(Program program, std::vector<ExpectedOutput> expected) {
    auto made = std::make_shared<CudaProgram>();
    made->program = std::move(program);
    made->expected_ = std::move(expected);
    return made;
  }

  [[nodiscard]] const Language& language() const override { return cuda_language(); }
  [[nodiscard]] std::string text() const override { return to_text(program); }
  [[nodiscard]] size_t statements() const override { return count_statements(program); }
  [[nodiscard]] u64 complexity() const override { return warpsmith::complexity(program).code; }

  [[nodiscard]] Kernel kernel() const override {
    Kernel made{.source = to_cuda(program),
                .name = std::string(kKernelName),
                .needs = needs_of(program),
                .expected = expected_.empty() ? run_reference(program).outputs : expected_};
    for (u32 set = 0; set < program.input_sets; ++set) made.launches.push_back(launch_of(program, set));
    return made;
  }

  [[nodiscard]] std::optional<std::string> lacks(const Platform& here) const override {
    std::optional<std::string> lack;
    each_expr(program, [&](const Expr& e) {
      if (!foretells(here, program.floats, e)) {
        lack = "it has floating point that this compiler, with its flags, need not compute exactly";
      } else if (e.op != nullptr && !offers(here, *e.op)) {
        lack = fmt::format("{} {}", e.op->name, what_it_needs(*e.op, here));
      }
    });
    each_node(program, [&](const Node& node, const Spelling* spelling) {
      if (spelling != nullptr && !offers(here, *spelling) && form_of(node, spelling))
        lack = spelling->description + " needs a newer toolkit, architecture or C++ standard";
    });
    return lack;
  }

  [[nodiscard]] ProgramPtr mutate(const AnyProgram* donor, const Platform& platform, std::span<const Trigger> avoided,
                                  Random& random) const override {
    const Program* other = as_cuda(donor);
    std::optional<Program> child =
        other != nullptr ? splice(program, *other, platform, random) : warpsmith::mutate(program, platform, random);
    return child ? steered(std::move(*child), avoided) : nullptr;
  }

  [[nodiscard]] ReducedTo<ProgramPtr> reduce(const FailureTest<ProgramPtr>& still_fails,
                                             const ReduceOptions& options) const override {
    return reduce_any<CudaRules>(program, still_fails, options, make);
  }

  [[nodiscard]] Triggers triggers() const override {
    Triggers all = pairs_of(program);
    for (const std::string& trait : traits_of(program)) all.emplace(trait);
    return all;
  }

  [[nodiscard]] std::optional<ProgramPtr> hide(const Trigger& trigger) const override {
    Program changed = program;
    return warpsmith::hide(changed, trigger) ? std::optional(checked(std::move(changed))) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> linked_sources() const override { return to_cuda_units(program); }

  [[nodiscard]] std::set<std::string> operations() const override {
    std::set<std::string> names;
    each_expr(program, [&](const Expr& e) {
      if (e.op != nullptr) names.insert(e.op->name);
    });
    return names;
  }

  [[nodiscard]] bool holds_many_registers() const override {
    return any_expr(program, [](const Expr& e) { return e.op != nullptr && e.op->feature == Feature::Matrix; });
  }
  [[nodiscard]] bool needs_second_compiler() const override { return any_spelling(program, is_any); }

  [[nodiscard]] std::optional<bool> change_shows(Random& random) const override {
    return warpsmith::change_shows(program, random);
  }

  [[nodiscard]] std::vector<Rewrite> workarounds() const override {
    std::vector<Rewrite> valid;
    for (Rewritten& one : workarounds_for(program)) {
      if (ProgramPtr changed = checked(std::move(one.program))) valid.push_back({one.advice, std::move(changed)});
    }
    return valid;
  }

  [[nodiscard]] std::vector<Explanation> explain(const Results& actual) const override {
    return warpsmith::explain(program, actual);
  }
  [[nodiscard]] std::set<std::string> partial_explanations(const Results& actual) const override {
    return warpsmith::partial_explanations(program, actual);
  }

  [[nodiscard]] std::vector<Leaf> leaves(size_t argument) const override {
    const std::vector<u32> parameters = kernel_parameters(program);
    if (argument >= parameters.size()) return {};
    return layout_of(program, program.globals[parameters[argument]].type).leaves;
  }
  [[nodiscard]] std::string leaf_name(size_t argument, u32 leaf) const override {
    return element_name(program, kernel_parameters(program).at(argument), leaf);
  }

  [[nodiscard]] std::optional<Writer> writer_of(u32 launch, size_t argument, u32 leaf) const override {
    const std::vector<u32> parameters = kernel_parameters(program);
    if (argument >= parameters.size() || launch >= program.input_sets) return std::nullopt;
    std::set<u32> threads;
    watch_reference(program, launch, [&](const Touch& touch) {
      if (touch.writes && touch.global == parameters[argument] && touch.leaf == leaf) threads.insert(touch.thread);
    });
    Writer writer{threads.size(), threads.empty() ? 0 : *threads.begin()};
    watch_reference(program, launch, [&](const Touch& touch) {
      if (touch.thread == writer.thread && !touch.writes && has_inputs(program.globals[touch.global].storage))
        writer.reads.emplace(std::ranges::find(parameters, touch.global) - parameters.begin(), touch.leaf);
    });
    return writer;
  }

  Program program;

 private:
  std::vector<ExpectedOutput> expected_;
};

class Cuda : public Language {
 public:
  Cuda() : Language("cuda", "(warpsmith-program", kCudaSource) {}

  [[nodiscard]] ProgramPtr parse(std::string_view text) const override {
    Program program = parse_program(text);
    ReferenceResult result = run_reference(program);
    if (result.refusal) throw UndefinedProgram(result.refusal->message);
    return CudaProgram::make(std::move(program), std::move(result.outputs));
  }

  [[nodiscard]] std::vector<Grammar> grammars() const override {
    std::vector<Grammar> all;
    std::ranges::transform(named_profiles(), std::back_inserter(all), grammar_of);
    return all;
  }

  [[nodiscard]] std::map<std::string, std::string> operations(const Platform& here) const override {
    std::map<std::string, std::string> all;
    for (const Operation& op : warpsmith::operations()) {
      if (offers(here, op)) {
        all[op.name].clear();
      } else {
        all.try_emplace(
            op.name, foretells(here, op) ? what_it_needs(op, here) : "is not exact with this compiler and its flags");
      }
    }
    return all;
  }

  [[nodiscard]] std::optional<TriggerFacts> about(const Trigger& trigger) const override {
    const std::string text = trigger.text();
    const Construct* construct = find_construct(text);
    static const Shares shares(
        [](u64 seed) { return CudaProgram::make(generate(seed, *find_profile("swarm"), {}), {})->triggers(); });
    return TriggerFacts{shares.percent_with(trigger), construct != nullptr ? construct->role : Role::Cause,
                        !trigger.is_pair() && is_intrinsic(text)};
  }

  [[nodiscard]] std::string words_for(const Trigger& trigger, const AnyProgram* program) const override {
    const std::string first = words_for_trait(as_cuda(program), trigger.first);
    if (!trigger.is_pair()) return "with " + first;
    return fmt::format("where the result of {} goes into {}", first, words_for_trait(as_cuda(program), trigger.second));
  }
};

}  // namespace

const Language& cuda_language() {
  static const Cuda only;
  return only;
}

Grammar grammar_of(Profile profile) {
  using enum Feature;
  const bool heavy = std::ranges::any_of(std::array{HalfHeader, CooperativeGroups, Libcudacxx, Cub},
                                         [&](Feature f) { return profile.weight(f) > kUsualWeight; });
  auto make = [profile](u64 seed, const Platform& platform, std::span<const Trigger> avoided) {
    return steered(generate(seed, profile, platform), avoided);
  };
  return {profile.name, &cuda_language(), std::move(make), profile.turns, heavy};
}

ProgramPtr checked(Program program) {
  auto expected = CudaRules::check(program);
  return expected ? CudaProgram::make(std::move(program), std::move(*expected)) : nullptr;
}

const Program* as_cuda(const AnyProgram* program) {
  const auto* own = dynamic_cast<const CudaProgram*>(program);
  return own != nullptr ? &own->program : nullptr;
}

}  // namespace warpsmith
