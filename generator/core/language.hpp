// A language: all that campaigns, triage, the corpus and libFuzzer know of the programs that they handle.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "generator/core/explanation.hpp"
#include "generator/core/launch.hpp"
#include "generator/core/platform.hpp"
#include "generator/core/random.hpp"
#include "generator/core/source_format.hpp"
#include "generator/core/trigger.hpp"

namespace warpsmith {

class AnyProgram;
class Language;
using ProgramPtr = std::shared_ptr<const AnyProgram>;

/// A program as it is built, launched and checked.
struct Kernel {
  std::string source;
  std::string name;
  SourceNeeds needs{};
  std::vector<Launch> launches{};
  std::vector<ExpectedOutput> expected{};  ///< One for each launch.
};

/// Says for each candidate whether it still fails in the same way. With `first_only` it may stop at the first that
/// does, and answer false for the rest.
template <class Candidate>
using FailureTest = std::function<std::vector<bool>(std::span<const Candidate> candidates, bool first_only)>;

struct ReduceOptions {
  size_t batch = 32;  ///< Candidates for one call of the predicate.
  /// A candidate that fails costs far more than one that does not, as with hangs. The simplest are tried first.
  bool failures_are_costly = false;
  /// False: an edit that has made the failure go is not tried again on the smaller programs that follow.
  bool thorough = true;
  /// Asked between batches. The result is then the best so far.
  std::function<bool()> out_of_time = [] { return false; };
};

template <class Program>
struct ReducedTo {
  Program program;
  size_t candidates = 0;
  std::vector<Program> earlier{};  ///< The accepted steps before the last, from the original on.
};

/// A program with the same output as another.
struct Rewrite {
  std::string advice;  ///< As in "declare `a` volatile".
  ProgramPtr program;
};

/// The first thread that writes one scalar of an output, and the inputs that it reads.
struct Writer {
  size_t threads = 0;                        ///< All that write the scalar.
  u32 thread = 0;                            ///< In the whole grid.
  std::set<std::pair<size_t, u32>> reads{};  ///< By argument and leaf.
};

/// A program of any language. It is well defined, and never changes.
class AnyProgram {
 public:
  AnyProgram() = default;
  AnyProgram(const AnyProgram&) = delete;
  AnyProgram& operator=(const AnyProgram&) = delete;
  virtual ~AnyProgram() = default;

  [[nodiscard]] virtual const Language& language() const = 0;
  /// The form in which it is stored. Language::parse reads it.
  [[nodiscard]] virtual std::string text() const = 0;
  [[nodiscard]] virtual Kernel kernel() const = 0;
  [[nodiscard]] virtual size_t statements() const = 0;
  /// What a reader has to understand. It compares programs of one language.
  [[nodiscard]] virtual u64 complexity() const { return statements(); }
  /// Why the platform cannot build it, or need not give its output.
  [[nodiscard]] virtual std::optional<std::string> lacks(const Platform& platform) const = 0;

  /// A changed copy, with code of `donor` if that is of the same language, and with `avoided` hidden. Null if that
  /// is not well defined.
  [[nodiscard]] virtual ProgramPtr mutate(const AnyProgram* donor, const Platform& platform,
                                          std::span<const Trigger> avoided, Random& random) const = 0;
  [[nodiscard]] virtual ReducedTo<ProgramPtr> reduce(const FailureTest<ProgramPtr>& still_fails,
                                                     const ReduceOptions& options) const = 0;
  [[nodiscard]] virtual Triggers triggers() const = 0;
  /// The program without the trigger. Hiding a pair keeps both operations and the output. Nothing if no change applies,
  /// and null if the changed program is not well defined.
  [[nodiscard]] virtual std::optional<ProgramPtr> hide(const Trigger& trigger) const = 0;

  // A language can do without the rest.

  /// The source as units to link.
  [[nodiscard]] virtual std::vector<std::string> linked_sources() const { return {}; }
  /// The names of those of Language::operations that it has.
  [[nodiscard]] virtual std::set<std::string> operations() const { return {}; }
  /// Whether one instruction holds so many registers that a compiler may refuse it under a low limit.
  [[nodiscard]] virtual bool holds_many_registers() const { return false; }
  /// Whether only a compiler can tell that the source is valid, as with templates.
  [[nodiscard]] virtual bool needs_second_compiler() const { return false; }
  /// Changes one operation, and says whether the output changes. Nothing if no change keeps the program well defined.
  [[nodiscard]] virtual std::optional<bool> change_shows(Random& /*random*/) const { return std::nullopt; }
  /// The changes that people try on a miscompiled kernel.
  [[nodiscard]] virtual std::vector<Rewrite> workarounds() const { return {}; }
  /// Those that give these results, the best first.
  [[nodiscard]] virtual std::vector<Explanation> explain(const Results& /*actual*/) const { return {}; }
  /// The names of the explanations that make the same words wrong, whatever their values.
  [[nodiscard]] virtual std::set<std::string> partial_explanations(const Results& /*actual*/) const { return {}; }
  /// The scalars of an argument. Empty if they are all of the argument's `element` type.
  [[nodiscard]] virtual std::vector<Leaf> leaves(size_t /*argument*/) const { return {}; }
  /// One of those as the source names it: "in[3]" or "in[0].f1".
  [[nodiscard]] virtual std::string leaf_name(size_t /*argument*/, u32 /*leaf*/) const { return ""; }
  [[nodiscard]] virtual std::optional<Writer> writer_of(u32 /*launch*/, size_t /*argument*/, u32 /*leaf*/) const {
    return std::nullopt;
  }
};

/// A source of fresh programs: a language with one profile.
struct Grammar {
  std::string name;
  const Language* language = nullptr;
  /// The same arguments give the same program on every machine. Null if it is not well defined.
  std::function<ProgramPtr(u64 seed, const Platform&, std::span<const Trigger> avoided)> generate;
  u32 turns = 1;                  ///< In the default mix.
  bool heavy_on_headers = false;  ///< Most of its programs include a library's headers.
};

/// Thrown for a program whose output is not fixed.
struct UndefinedProgram : MalformedProgram {
  using MalformedProgram::MalformedProgram;
};

inline constexpr size_t kMaxProgramBytes = size_t{8} << 20;

/// It has no state, and is safe to use from many threads.
class Language {
 public:
  Language(std::string_view own_name, std::string_view own_tag, const SourceFormat& own_source)
      : name(own_name), tag(own_tag), source(own_source) {}
  Language(const Language&) = delete;
  Language& operator=(const Language&) = delete;
  virtual ~Language() = default;

  /// Throws MalformedProgram or UndefinedProgram.
  [[nodiscard]] virtual ProgramPtr parse(std::string_view text) const = 0;
  [[nodiscard]] virtual std::vector<Grammar> grammars() const = 0;
  /// Its share of a campaign on a GPU, until the campaign has yields of its own.
  [[nodiscard]] virtual u32 turns() const { return 1; }
  /// All that its programs can be made of, by name. Each has why the platform lacks it, or else an empty text.
  [[nodiscard]] virtual std::map<std::string, std::string> operations(const Platform& /*platform*/) const { return {}; }
  /// A program of a source that someone else has written. With no launches, it is only compiled, and need not be well
  /// defined. Null if the language cannot take it, or it is not well defined.
  [[nodiscard]] virtual ProgramPtr adopt(const Kernel& /*kernel*/) const { return nullptr; }
  /// Nothing for a trigger of which the language knows nothing.
  [[nodiscard]] virtual std::optional<TriggerFacts> about(const Trigger& trigger) const = 0;
  /// For a title, as in "with a bit-field". `program` is one that has the trigger, or null.
  [[nodiscard]] virtual std::string words_for(const Trigger& trigger, const AnyProgram* program) const = 0;

  const std::string_view name;  ///< As users and findings give it.
  const std::string_view tag;   ///< A word near the start of each program's text.
  const SourceFormat& source;
};

}  // namespace warpsmith
