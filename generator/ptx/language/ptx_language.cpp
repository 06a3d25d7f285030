#include "generator/ptx/language/ptx_language.hpp"

#include <fmt/format.h>

#include <map>

#include "generator/core/text.hpp"
#include "generator/ptx/grammar/generate.hpp"
#include "generator/ptx/program/adopt.hpp"
#include "generator/ptx/program/reference.hpp"
#include "generator/ptx/program/stored.hpp"
#include "generator/ptx/reduce/reduce.hpp"
#include "generator/ptx/triggers/triggers.hpp"

namespace warpsmith {
namespace ptx {
namespace {

/// A value that the ISA leaves open can reach a branch. The grammar then starts again.
constexpr u32 kGrammarTries = 10;

ProgramPtr steered(Program program, std::span<const Trigger> avoided) {
  const Triggers own = avoided.empty() ? Triggers{} : triggers_of(program);
  bool changed = false;
  for (const Trigger& trigger : avoided) changed = (own.contains(trigger) && hide(program, trigger)) || changed;
  if (changed) tidy(program);
  return checked(std::move(program));
}

class PtxProgram : public AnyProgram {
 public:
  /// With no `expected`, the reference runs again when that is needed.
  static ProgramPtr make(Program program, std::vector<ExpectedOutput> expected) {
    auto made = std::make_shared<PtxProgram>();
    made->program = std::move(program);
    made->expected_ = std::move(expected);
    return made;
  }

  [[nodiscard]] const Language& language() const override { return ptx_language(); }
  [[nodiscard]] std::string text() const override { return to_text(program); }
  [[nodiscard]] size_t statements() const override { return count_tested(program); }
  [[nodiscard]] Kernel kernel() const override {
    return {.source = print(program.module),
            .name = std::string(kKernel),
            .launches = program.launches,
            .expected = expected_.empty() ? expected_of(program) : expected_};
  }

  [[nodiscard]] std::optional<std::string> lacks(const Platform& here) const override {
    const Platform needs = needs_of(program.module);
    if (needs.toolkit > here.toolkit)
      return fmt::format("its PTX is newer than CUDA {}.{}", here.toolkit / 100, here.toolkit % 100);
    // A module for one chip alone is built for that, whatever the suffix of the architecture.
    if (needs.specific ? needs.arch == here.arch : needs.arch <= here.arch) return std::nullopt;
    return fmt::format("it needs sm_{}{}", needs.arch, needs.specific ? "a" : "");
  }

  [[nodiscard]] ProgramPtr mutate(const AnyProgram* donor, const Platform& platform, std::span<const Trigger> avoided,
                                  Random& random) const override {
    Program child = program;
    ptx::mutate(child, as_ptx(donor), platform, random);
    return child != program ? steered(std::move(child), avoided) : nullptr;
  }

  [[nodiscard]] ReducedTo<ProgramPtr> reduce(const FailureTest<ProgramPtr>& still_fails,
                                             const ReduceOptions& options) const override {
    return reduce_any<PtxRules>(program, still_fails, options, make);
  }

  [[nodiscard]] Triggers triggers() const override { return triggers_of(program); }

  [[nodiscard]] std::optional<ProgramPtr> hide(const Trigger& trigger) const override {
    Program changed = program;
    if (!ptx::hide(changed, trigger)) return std::nullopt;
    tidy(changed);
    return checked(std::move(changed));
  }

  [[nodiscard]] std::set<std::string> operations() const override {
    std::set<std::string> words;
    each_tested(program, [&](At, const Statement& s) {
      if (find_form(s.word) != nullptr) words.insert(s.word);
    });
    return words;
  }

  [[nodiscard]] bool holds_many_registers() const override {
    bool found = false;
    each_tested(program, [&](At, const Statement& s) { found = found || s.mnemonic().ends_with("mma"); });
    return found;
  }

  [[nodiscard]] bool needs_second_compiler() const override { return true; }

  [[nodiscard]] std::optional<bool> change_shows(Random& random) const override {
    std::vector<At> places;
    each_tested(program, [&](At at, const Statement& s) {
      if (find_form(s.word) != nullptr && writes_first_operand(s)) places.push_back(at);
    });
    Program changed = program;
    if (!places.empty()) random.pick(places).in(changed) = kDeleted;
    const auto after = places.empty() ? std::nullopt : try_expected(changed);
    if (!after) return std::nullopt;
    return !std::ranges::equal(kernel().expected, *after, {}, &ExpectedOutput::buffers, &ExpectedOutput::buffers);
  }

  [[nodiscard]] std::vector<Rewrite> workarounds() const override {
    std::vector<Rewrite> all;
    for (const Trigger& trigger : triggers()) {
      if (const ProgramPtr changed = trigger.second == kGuard ? hide(trigger).value_or(nullptr) : nullptr)
        all.push_back({fmt::format("write the guard of `{}` as a branch",
                                   replace_all(trigger.first.substr(0, trigger.first.find('.')), "ptx-", "")),
                       changed});
    }
    return all;
  }

  [[nodiscard]] std::vector<Explanation> explain(const Results& actual) const override {
    return ptx::explain(program, actual);
  }

  [[nodiscard]] std::optional<Writer> writer_of(u32 launch, size_t argument, u32 leaf) const override {
    if (launch >= program.launches.size()) return std::nullopt;
    std::set<u32> threads;
    std::map<u32, std::set<std::pair<size_t, u32>>> reads;
    // Without `leaves`, a buffer is shown as words.
    watch(program, launch, [&](const BufferAccess& a) {
      for (u32 word = a.offset / 4; 4 * word < a.offset + a.size; ++word) {
        if (a.writes && a.argument == argument && word == leaf) threads.insert(a.thread);
        if (!a.writes && a.argument == program.argument("in")) reads[a.thread].emplace(a.argument, word);
      }
    });
    return threads.empty() ? Writer{} : Writer{threads.size(), *threads.begin(), reads[*threads.begin()]};
  }

  Program program;

 private:
  std::vector<ExpectedOutput> expected_;
};

/// Of the programs of the default mix, in percent.
u32 share_with(const Trigger& trigger) {
  static const Shares shares([](u64 seed) {
    std::vector<u32> turns;
    std::ranges::transform(profiles(), std::back_inserter(turns), &Profile::turns);
    Random random(seed);
    return triggers_of(generate(random, profiles()[random.weighted(turns)], {}));
  });
  return shares.percent_with(trigger);
}

class Ptx : public Language {
 public:
  Ptx() : Language("ptx", kTag, kPtxSource) {}

  [[nodiscard]] ProgramPtr parse(std::string_view text) const override {
    Program program = parse_program(text);
    std::vector<ExpectedOutput> expected = expected_of(program);
    return PtxProgram::make(std::move(program), std::move(expected));
  }

  [[nodiscard]] ProgramPtr adopt(const Kernel& kernel) const override {
    try {
      return checked(ptx::adopt(kernel.source, kernel.name, kernel.launches));
    } catch (const std::runtime_error&) {
      return nullptr;
    }
  }

  /// It finds far more in ptxas than CUDA does. docs/performance.md has the figures.
  [[nodiscard]] u32 turns() const override { return 4; }

  [[nodiscard]] std::vector<Grammar> grammars() const override {
    std::vector<Grammar> all;
    for (const Profile& profile : profiles()) {
      auto make = [&profile](u64 seed, const Platform& platform, std::span<const Trigger> avoided) {
        Random random(seed);
        ProgramPtr made;
        for (u32 i = 0; !made && i < kGrammarTries; ++i) made = steered(generate(random, profile, platform), avoided);
        return made;
      };
      all.push_back({profile.name, this, make, profile.turns});
    }
    return all;
  }

  [[nodiscard]] std::map<std::string, std::string> operations(const Platform& here) const override {
    std::map<std::string, std::string> all;
    for (const FormGroup& group : form_groups()) {
      for (const Form& form : group.forms) {
        if (form.fits(here)) {
          all[form.word].clear();
        } else {
          all.try_emplace(form.word, form.arch > here.arch ? fmt::format("needs sm_{}", form.arch)
                                                           : fmt::format("is newer than CUDA {}.{}", here.toolkit / 100,
                                                                         here.toolkit % 100));
        }
      }
    }
    return all;
  }

  [[nodiscard]] std::optional<TriggerFacts> about(const Trigger& trigger) const override {
    if (!is_own(trigger.first)) return std::nullopt;
    return TriggerFacts{share_with(trigger), trigger.is_pair() ? Role::Cause : role_of(trigger.first)};
  }

  [[nodiscard]] std::string words_for(const Trigger& trigger, const AnyProgram* program) const override {
    return ptx::words_for(trigger, as_ptx(program));
  }
};

}  // namespace

ProgramPtr checked(Program program) {
  auto expected = try_expected(program);
  return expected ? PtxProgram::make(std::move(program), std::move(*expected)) : nullptr;
}

const Program* as_ptx(const AnyProgram* program) {
  const auto* own = dynamic_cast<const PtxProgram*>(program);
  return own != nullptr ? &own->program : nullptr;
}

}  // namespace ptx

const Language& ptx_language() {
  static const ptx::Ptx only;
  return only;
}

}  // namespace warpsmith
