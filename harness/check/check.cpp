#include "harness/check/check.hpp"

#include "harness/check/program.hpp"
#include "harness/check/source_reasons.hpp"
#include "harness/check/vote.hpp"
#include "harness/compilers/refusal.hpp"
#include "harness/lab/offer.hpp"
#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

/// A GPU takes far less than the watchdog's time for so many instructions, even in one thread.
constexpr u64 kFewSteps = 5'000'000;

bool is_built(const Outcome& outcome) {
  return outcome.state == Outcome::State::Failed ? !is_compile_time(outcome.failure)
                                                 : !outcome.stopped_by(Obstacle::Machine);
}

class Checker {
 public:
  Checker(const Lab& lab, Case subject, const Screening& screening)
      : lab_(lab), subject_(std::move(subject)), screening_(screening) {}

  CheckResult run(std::vector<Outcome> outcomes) {
    if (const auto lack = lacks(lab_, subject_)) throw UsageError(*lack + "; choose another --arch or --toolkit");
    const Levels levels = levels_to_check(lab_, subject_);
    const bool can_run = subject_.is<UserProgram>()
                             ? lab_.can().sees_back_end || (lab_.can().stops_at_ptx() && screening_.emulated)
                             : lab_.can().sees_front_end || !subject_.from_user() || screening_.on_host;
    const bool runs = !subject_.launches.empty() && lab_.can().runs_kernels && can_run && screening_.bad_launch.empty();
    outcomes_ = std::move(outcomes);
    if (outcomes_.empty())
      outcomes_ = subject_.is<UserProgram>()
                      ? run_program(lab_, subject_, levels, runs, screening_, result_.notes)
                      : lab_.run(subject_, levels, {.queue = Queue::Triage, .run = {.enabled = runs}});

    if (subject_.from_user()) leave_out_register_limit();
    if (subject_.from_user() && runs) weigh();
    std::map<std::pair<Kind, std::string>, std::vector<Outcome>> by_failure;
    std::map<std::string, std::vector<std::string>> only_compiled;
    for (const Outcome& outcome : outcomes_) {
      const bool compared = !subject_.from_user() || outcome.state != Outcome::State::Ran ||
                            std::ranges::count(vote_.wrong, outcome.level) != 0;
      const bool agrees = compared || std::ranges::count(vote_.agreeing, outcome.level) != 0;
      const Cell cell = compared
                            ? cell_of(subject_.expected, outcome)
                            : (agrees ? Cell::passed() : Cell::not_tried("it ran, and its output cannot be judged"));
      result_.levels.push_back({outcome.level, cell});
      // A failure's detail leaves names out, so that repeats match. The user needs them.
      if (subject_.from_user() && outcome.failed_as(Kind::CompilerReject) && !error_line(outcome.log).empty())
        result_.levels.back().cell.detail = printable(error_line(outcome.log), 300);
      if (is_unsupported(outcome)) only_compiled[outcome.reason()].push_back(outcome.level);
      if (outcome.stopped_by(Obstacle::Machine))
        doubt(fmt::format("level {} could not be tried: {}", outcome.level, outcome.reason()));
      if (cell.state == Cell::State::Fails)
        by_failure[{cell.kind, is_compile_time(cell.kind) ? outcome.detail : ""}].push_back(outcome);
    }
    for (const auto& [why, names] : only_compiled)
      result_.notes.push_back(fmt::format("it is only compiled at {}; {}", fmt::join(names, ", "), why));
    for (const auto& [key, failing] : by_failure) {
      if (fault_.empty() && !is_linkers_repeat(failing)) examine(failing);
    }
    rule();
    return std::move(result_);
  }

 private:
  void doubt(std::string why) {
    if (doubt_.empty()) doubt_ = std::move(why);
  }

  /// A matrix instruction holds all its operands in registers at once.
  void leave_out_register_limit() {
    if (std::ranges::none_of(outcomes_, is_built)) return;
    std::erase_if(outcomes_, [&](const Outcome& outcome) {
      if (!lacks_registers(outcome)) return false;
      result_.notes.push_back("level " + outcome.level + " is left out, since an instruction needs more registers");
      return true;
    });
  }

  /// The linker has its own copy of ptxas, in which one crash has another address.
  [[nodiscard]] bool is_linkers_repeat(std::span<const Outcome> failing) const {
    auto links = [&](const Outcome& o) { return lab_.compiler().level(o.level).links(); };
    return failing[0].failed_as(Kind::CompilerCrash) && std::ranges::all_of(failing, links) &&
           std::ranges::any_of(outcomes_,
                               [&](const Outcome& o) { return o.failed_as(Kind::CompilerCrash) && !links(o); });
  }

  void weigh() {
    vote_ = hold_vote(lab_, subject_, screening_, outcomes_);
    std::ranges::copy(vote_.notes, std::back_inserter(result_.notes));
    result_.witnesses = vote_.agreeing;
    if (vote_.expected) subject_.expected = {*vote_.expected};
    if (!vote_.doubt.empty()) doubt(vote_.doubt);
    auto ends_badly = [](const Outcome& o) { return o.state != Outcome::State::Ran || o.outputs[0].exit_status != 0; };
    const auto ran = std::ranges::find(outcomes_, Outcome::State::Ran, &Outcome::state);
    if (subject_.is<UserProgram>() && ran != outcomes_.end() && std::ranges::all_of(outcomes_, ends_badly) &&
        !(screening_.emulated && screening_.emulated->buffers[1] == ran->outputs[0].buffers[1]) && vote_.wrong.empty())
      doubt(fmt::format("the program fails at every level, with {}: {}", split(ran->outputs[0].buffers[1], '\n')[0],
                        printable(ran->log + ran->outputs[0].buffers[0], 300)));
  }

  [[nodiscard]] bool builds_somewhere() const {
    auto builds = [&](const Level& level) { return lab_.build(make_unit({&subject_}), level).ok(); };
    auto untried = [&](const Level& level) { return std::ranges::count(outcomes_, level.name, &Outcome::level) == 0; };
    const Compiler& compiler = lab_.compiler();
    return std::ranges::any_of(outcomes_, is_built) ||
           std::ranges::any_of(std::array{&compiler.unoptimized(), &compiler.witness()},
                               [&](const Level* level) { return untried(*level) && builds(*level); });
  }

  /// Only a generated program is known to be valid. Another source is, if some level builds it.
  bool refusal_is_bug(const Outcome& refused) {
    const Level& level = lab_.compiler().level(refused.level);
    const RefusedFor refusal = refusal_in(refused.log);
    const std::string words = refusal_words(refused.log);
    const bool own_ptx = subject_.is_ptx() || has_word(subject_.source, "asm") || has_word(subject_.source, "__asm__");
    if (!builds_somewhere()) {
      const bool seen = refusal == RefusedFor::InSource || refusal == RefusedFor::Resources ||
                        (refusal == RefusedFor::InPtx && own_ptx);
      if (seen) fault_ = "it does not compile: " + words;
      doubt(fmt::format(
          "{} cannot build it{}: {}", lab_.toolkit().label(),
          refusal == RefusedFor::Missing ? " without a header, a file or an --arch that it was not given" : "", words));
      return false;
    }
    // A source that builds for the device alone may still be wrong for the host, or need a library to link. Its own
    // assembly may need the optimizer, or break when it is inlined twice.
    const bool plain_route = !level.links() && !level.builds_for_host();
    if (plain_route &&
        (refusal == RefusedFor::Unplaced || (refusal == RefusedFor::InPtx && (!own_ptx || subject_.is_ptx()))))
      return true;
    result_.notes.push_back(
        fmt::format("level {} refuses the source, and warpsmith cannot tell who is right: {}", level.name, words));
    return false;
  }

  /// Whether a failure of a user's source can be the compiler's.
  bool is_compilers(const Failure& failure, std::span<const Outcome> failing) {
    const std::string what = fmt::format("level {} ends with a {}{}", failure.level, name_of(failure.kind),
                                         failure.detail.empty() ? "" : " (" + failure.detail + ")");
    if (failure.kind == Kind::CompilerReject)
      return refusal_is_bug(*std::ranges::find(failing, failure.level, &Outcome::level));
    if (failure.kind == Kind::CompilerCrash || failure.kind == Kind::LoadFailure) return true;
    if (const std::string reason = source_reason(lab_, subject_, failure, result_.levels); !reason.empty()) {
      doubt(what + ", but " + reason);
      return false;
    }
    if (failure.kind == Kind::WrongOutput) return true;
    const RunTrace trace = screening_.emulated ? screening_.emulated->trace : RunTrace{};
    const bool plain_ends = is_ok(result_.levels, lab_.compiler().unoptimized().name);
    std::string why;
    if (failure.kind == Kind::CompilerHang) {
      if (!builds_somewhere()) why = "the source may need that long; raise --compile-limit";
    } else if (!vote_.expected) {
      why = "no witness has run it to its end";
    } else if (failure.kind == Kind::KernelHang && !plain_ends && (!screening_.emulated || trace.steps > kFewSteps)) {
      why = "it may need that long; raise --watchdog";
    } else if (failure.kind == Kind::DeviceFault && trace.recursive) {
      why = "its recursion may need a larger stack";
    } else if (failure.kind == Kind::DeviceFault && !screening_.emulated &&
               std::ranges::none_of(result_.levels, [](const Row& row) { return row.cell.ok(); })) {
      why = "it does so at every level";
    }
    if (!why.empty()) doubt(what + ", but " + why);
    return why.empty();
  }

  /// Turns the levels that fail in one way into a finding, if the compiler is at fault.
  void examine(std::span<const Outcome> failing) {
    const Failure failure = failure_of(lab_.compiler(), judge(subject_.expected, failing), failing);
    if (subject_.from_user() && !is_compilers(failure, failing)) return;
    std::optional<Sample> sample = confirm(lab_, subject_, failure);
    const std::string what = fmt::format("a {} at {}", name_of(failure.kind), failure.level);
    if (!sample) return doubt(what + " did not show again");
    sample->blame.levels = result_.levels;
    if (subject_.from_user()) {
      if (!is_compile_time(failure.kind)) sample->opinions = screening_.opinions;
      if (sample->flaky() && !is_compile_time(failure.kind) && !screening_.emulated)
        return doubt(what + " shows only in some runs, and the source may have a race that nothing here could see");
    } else if (!is_compile_time(failure.kind)) {
      gather_opinions(lab_, *sample);
    }
    result_.samples.push_back(std::move(*sample));
  }

  /// Why no level's output was compared. Empty if one was.
  [[nodiscard]] std::string why_not_run() const {
    if (std::ranges::count(outcomes_, Outcome::State::Ran, &Outcome::state) != 0) return "";
    if (!screening_.bad_launch.empty()) return screening_.bad_launch;
    const auto stopped = std::ranges::find(outcomes_, Outcome::State::Inconclusive, &Outcome::state);
    if (stopped != outcomes_.end()) return stopped->reason();
    const bool needs_gpu = subject_.is<UserProgram>() && lab_.can().runs_kernels;
    return needs_gpu ? "the emulator cannot run this program, so it needs a GPU" : "it was only compiled";
  }

  /// Why the runs that agree have tested no code of the compiler's. Empty if they have.
  [[nodiscard]] std::string why_nothing_was_tested() const {
    const auto ran = std::ranges::find(outcomes_, Outcome::State::Ran, &Outcome::state);
    if (!subject_.from_user() || ran == outcomes_.end()) return "";
    const std::vector<std::string>& buffers = ran->outputs[0].buffers;
    if (!subject_.is<UserProgram>()) {
      auto is_as_given = [](const Argument& given, const std::string& left) {
        return given.by_value || given.bytes == left;
      };
      const bool writes = screening_.emulated
                              ? screening_.emulated->trace.writes_arguments
                              : !std::ranges::equal(subject_.launches[0].arguments, buffers, is_as_given);
      return writes ? ""
                    : "the kernel writes to none of its buffers, so nothing was compared; check its arguments and its "
                      "launch";
    }
    if (screening_.emulated && screening_.emulated->trace.launches != 0) return "";
    // The emulator's GPU is not the real one, and a library may launch kernels too.
    if (lab_.can().sees_back_end) {
      const Outcome blind =
          lab_.run(subject_, lab_.compiler().level(ran->level), {.queue = Queue::Triage, .run = {.hide_gpu = true}});
      if (blind.state != Outcome::State::Ran || blind.outputs[0].buffers != buffers) {
        if (!screening_.emulated || screening_.emulated->buffers != buffers) return "";
      }
    }
    return screening_.emulated
               ? "the program launches no kernel; give it its arguments after `--`, and its files with --file"
               : "the program gives the same output with no GPU, so no kernel's result was compared";
  }

  void rule() {
    const std::string not_run = why_not_run();
    if (fault_.empty() && result_.samples.empty()) fault_ = vote_.against_expectation;
    if (!result_.samples.empty() && !vote_.against_expectation.empty())
      result_.notes.push_back("the expected output is wrong too: " + vote_.against_expectation);
    if (!screening_.trouble.empty()) doubt(screening_.trouble);
    if (std::ranges::any_of(outcomes_, is_unsupported) && !not_run.empty())
      doubt("the kernel could not be tried: " + not_run + "; choose another --target");

    if (result_.samples.empty() && !vote_.wrong.empty())
      doubt(
          fmt::format("the output of {} differs in a line that changes from run to run", fmt::join(vote_.wrong, ", ")));
    if (result_.samples.empty() && fault_.empty() && doubt_.empty()) doubt(why_nothing_was_tested());
    if (!fault_.empty()) result_.samples.clear();

    if (!result_.samples.empty()) {
      result_.ruling = Ruling::CompilerBug;
    } else if (!fault_.empty() || !doubt_.empty()) {
      result_.ruling = fault_.empty() ? Ruling::Undecided : Ruling::SourceFault;
      result_.reason = fault_.empty() ? doubt_ : fault_;
    } else if (!not_run.empty()) {
      result_.ruling = Ruling::CompiledOnly;
      result_.reason = not_run;
    }
    if (subject_.from_user() && not_run.empty()) result_.caveat = caveat_of(screening_.opinions);
  }

  const Lab& lab_;
  Case subject_;
  const Screening& screening_;
  std::vector<Outcome> outcomes_;
  Vote vote_;
  std::string fault_;
  std::string doubt_;
  CheckResult result_;
};

}  // namespace

Levels levels_to_check(const Lab& lab, const Case& subject) {
  Levels levels = subject.is<UserProgram>() ? program_levels(lab) : all_levels(lab);
  std::erase_if(levels, [&](const Level& level) {
    return lacks(subject, level) || (subject.user().must_link && lacks(lab, lab.compiler().level_for(subject, level)));
  });
  if (levels.empty())
    throw MachineError(lab.toolkit().label() + " cannot build it here: " +
                       lacks(lab, lab.compiler().main_level()).value_or("none of the levels is for such a source"));
  return levels;
}

CheckResult check(const Lab& lab, const Case& subject, const Screening& screening, std::vector<Outcome> outcomes) {
  return Checker(lab, subject, screening).run(std::move(outcomes));
}

}  // namespace warpsmith
