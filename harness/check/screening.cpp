#include "harness/check/screening.hpp"

#include "harness/compilers/refusal.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/header.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

/// No record has so many bytes of padding in a row.
constexpr size_t kLongestPadding = 64;
/// Two products that cancel move alike in half of all mixtures, and so in all of these once in 16,000 times.
constexpr size_t kFurtherNudges = 14;

bool has_run(const Outcome& outcome) { return outcome.state == Outcome::State::Ran; }

bool mentions_records(const std::string& source) {
  return has_word(source, "struct") || has_word(source, "class") || has_word(source, "union") ||
         contains(source, "#include \"");
}

Outcome sanitize_in_emulator(const Lab& lab, const Case& subject, const Compiled& code, SanitizerOptions options,
                             Meter* meter) {
  const CompilerInfo& info = lab.compiler().info();
  const bool hidden_math =
      info.inlines_math && (names_inexact_math(subject.source) || contains(subject.source, "#include"));
  options.enabled = true;
  options.inexact_floats = options.inexact_floats || hidden_math || lab.platform().floats != Floats::All;
  options.from_source = !subject.is_ptx();
  return lab.emulated().execute(make_unit({&subject}), lab.compiler().unoptimized(), code,
                                {.queue = Queue::Triage, .run = {.sanitizer = options}, .meter = meter})[0];
}

/// A sanitizer's own words, with the user's file and line.
std::string sanitizer_words(const Outcome& outcome) {
  const std::string line = line_with(outcome.log, {"runtime error:"});
  return line.empty() ? outcome.detail : printable(line.substr(line.rfind('/', line.find(':')) + 1), 300);
}

/// Where two runs differ in a way that padding does not explain. Empty if they do not.
std::string unset_effect(const Case& subject, const RunOutput& one, const RunOutput& other) {
  if (subject.is<UserProgram>()) return one.buffers == other.buffers ? "" : "what the program prints";
  for (size_t i = 0; i < one.trace.buffers.size(); ++i) {
    const Argument& argument = subject.launches[0].arguments[i];
    const Taints& taint = one.trace.buffers[i];
    const bool padded = may_have_padding(subject, argument);
    size_t in_a_row = 0;
    for (size_t at = 0; at < taint.size(); ++at) {
      const bool differs = one.buffers[i][at] != other.buffers[i][at];
      in_a_row = differs ? in_a_row + 1 : 0;
      const bool too_long =
          in_a_row == taint.size() || (in_a_row == kLongestPadding && argument.element != kRecordElement);
      if (differs && (!padded || too_long || (taint[at] & kTaintUnset) == 0))
        return fmt::format("word {} of {}", (at + 1 - in_a_row) / 4, argument.name);
    }
  }
  return "";
}

void untaint_what_stays(RunOutput& usual, std::span<const RunOutput> refilled) {
  usual.trace.everywhere = without(usual.trace.everywhere, kTaintsUnset);
  for (size_t i = 0; i < usual.trace.buffers.size(); ++i) {
    for (size_t at = 0; Taint& taint : usual.trace.buffers[i]) {
      auto stays = [&](const RunOutput& other) { return other.buffers[i][at] == usual.buffers[i][at]; };
      if (std::ranges::all_of(refilled, stays)) taint = without(taint, kTaintsUnset);
      ++at;
    }
  }
}

class Screener {
 public:
  Screener(const Lab& lab, const Case& subject, Meter* meter) : lab_(lab), subject_(subject), meter_(meter) {}

  Screening run() {
    const bool is_cuda = !subject_.is_ptx();
    const bool for_host = is_cuda && !subject_.is<UserProgram>();
    Outcome emulated;
    Outcome sanitized;
    parallel_for(for_host ? 2 : 1, 2, [&](size_t i) {
      if (i == 0) emulated = emulate();
      if (i == 1) sanitized = on_host(HostTarget::Mode::Sanitizers);
    });
    hear_emulator(emulated);
    if (!made_.bad_launch.empty()) return made_;
    if (!is_cuda) add(kWrappingPtx, Opinion::Says::Clean, "its integers wrap");
    if (for_host) hear_host(kHostSanitizers, sanitized);
    if (has_run(sanitized)) made_.on_host = sanitized.outputs[0];
    if (!made_.fault().empty()) return made_;
    if (has_run(sanitized) && !has_run(emulated)) look_for_races_on_host(sanitized);
    // An overflow may be what keeps the emulator from getting to the end.
    if (is_cuda && !has_run(sanitized) && !made_.code.ptx.empty() && made_.trouble.empty()) look_for_overflow();
    return made_;
  }

  Screening run_emulator(const Compiled& code) {
    made_.code = code;
    hear_emulator(sanitize_in_emulator(lab_, subject_, code, {}, meter_));
    if (subject_.is_ptx()) add(kWrappingPtx, Opinion::Says::Clean, "its integers wrap");
    return made_;
  }

 private:
  void add(const Tool& tool, Opinion::Says says, std::string detail = "") {
    made_.opinions.push_back(tool.says(says, std::move(detail)));
  }

  void cannot_tell(const Tool& tool, const Outcome& outcome) {
    add(tool, Opinion::Says::CannotTell, outcome.reason());
    if (outcome.stopped_by(Obstacle::Machine) && made_.trouble.empty()) made_.trouble = outcome.detail;
  }

  Outcome emulate() {
    auto beyond = [](std::string why) { return Outcome{.detail = std::move(why), .obstacle = Obstacle::Unsupported}; };
    if (links_libraries(lab_.flags())) return beyond("a library that may use the GPU by itself");
    const Build build = build_for_emulator(lab_, subject_, lab_.compiler().unoptimized(), meter_);
    if (build.outcome.state == Outcome::State::Inconclusive) return build.outcome;
    if (!build.ok()) return beyond("it does not build for the emulator: " + refusal_words(build.outcome.log));
    made_.code = build.code;
    return sanitize_in_emulator(lab_, subject_, made_.code, {}, meter_);
  }

  Outcome on_host(HostTarget::Mode mode) const { return run_on_host(lab_, make_unit({&subject_}), mode, meter_)[0]; }

  void hear_emulator(const Outcome& outcome) {
    using enum Opinion::Says;
    if (outcome.stopped_by(Obstacle::NotLaunched))
      made_.bad_launch = outcome.detail + "; see --shared-bytes and --block";
    if (!subject_.is<UserProgram>() && contains(made_.code.ptx, "%envreg") && has_word(made_.code.ptx, "trap") &&
        has_word(subject_.source, "sync"))
      made_.bad_launch = "a barrier of the whole grid needs a cooperative launch; give the file a main that makes one";
    if (outcome.state == Outcome::State::Failed && outcome.failure != Kind::LoadFailure)
      return add(kEmulatorChecks, outcome.cause == Cause::DataRace ? Unpredictable : Faulty, sanitizer_words(outcome));
    if (!has_run(outcome)) return cannot_tell(kEmulatorChecks, outcome);
    RunOutput& output = made_.emulated.emplace(outcome.outputs[0]);
    if (output.trace.accumulates)
      made_.notes.emplace_back("atomics change an output that starts as 0xa5 bytes; --arg out:zeros starts it at zero");
    const std::string read = unset_read(output);
    add(kEmulatorChecks, read.empty() ? Clean : Unpredictable, read);
  }

  /// A copy of unset bytes is harmless by itself. So the fault must show: the result must change with what they hold.
  /// Bytes that do not change lose that taint, such as a member that was copied together with the padding beside it.
  std::string unset_read(RunOutput& usual) const {
    RunTrace& trace = usual.trace;
    auto has_unset = [](const Taints& taints) {
      return std::ranges::any_of(taints, [](Taint taint) { return (taint & kTaintsUnset) != 0; });
    };
    if ((trace.everywhere & kTaintsUnset) == 0 && trace.unset_use.empty() &&
        std::ranges::none_of(trace.buffers, has_unset))
      return "";
    std::vector<RunOutput> refilled;
    for (const u8 fill : {u8{0x00}, u8{0x7f}}) {
      const Outcome other = sanitize_in_emulator(lab_, subject_, made_.code, {.fill = fill}, meter_);
      std::string effect = has_run(other) ? unset_effect(subject_, usual, other.outputs[0]) : "";
      if (other.state == Outcome::State::Failed) effect = "whether the kernel fails";
      if (!effect.empty())
        return fmt::format("a read of memory that is not set{}: {} changes with what that memory holds",
                           trace.unset_use.empty() ? "" : ", first at " + trace.unset_use, effect);
      if (has_run(other)) refilled.push_back(other.outputs[0]);
    }
    if (refilled.size() == 2) untaint_what_stays(usual, refilled);
    return "";
  }

  void hear_host(const Tool& tool, const Outcome& outcome) {
    using enum Opinion::Says;
    if (has_run(outcome)) return add(tool, Clean);
    // The host is slow, and its threads take turns in their own way. A death with no report may be the runtime's.
    const bool unexplained = outcome.failed_as(Kind::KernelHang) || outcome.cause == Cause::Unexplained;
    if (outcome.state == Outcome::State::Failed && !unexplained)
      return add(tool, outcome.cause == Cause::DataRace ? Unpredictable : Faulty, sanitizer_words(outcome));
    cannot_tell(tool, outcome);
  }

  void look_for_races_on_host(const Outcome& patterned) {
    const Outcome zeroed = on_host(HostTarget::Mode::Races);
    hear_host(kHostRaces, zeroed);
    // Padding and addresses differ too, and nothing here tells them from the rest.
    const bool plain = !mentions_records(subject_.source) && !contains(subject_.source, "**");
    if (has_run(zeroed) && patterned.outputs[0].buffers != zeroed.outputs[0].buffers) {
      made_.on_host.reset();
      made_.opinions.back().says = plain ? Opinion::Says::Unpredictable : Opinion::Says::CannotTell;
      made_.opinions.back().detail =
          plain ? kUnsetRead : "the output changes with addresses, or with what unset memory holds";
    }
  }

  /// PTX does not say which sums are signed, so this takes a compiler that adds the checks.
  void look_for_overflow() {
    using enum Opinion::Says;
    const auto trapping = trapping_build(lab_);
    if (!trapping) return add(kTrappingBuild, CannotTell, "clang is not installed");
    const auto& [other, level] = *trapping;
    const Build build = build_for_emulator(other, subject_, level, meter_);
    if (!build.ok())
      return add(kTrappingBuild, CannotTell, "clang cannot build it: " + printable(error_line(build.outcome.log)));
    const Outcome outcome = sanitize_in_emulator(other, subject_, build.code, {}, meter_);
    if (outcome.cause != Cause::Trap)
      return add(kTrappingBuild, has_run(outcome) ? Clean : CannotTell, outcome.reason());
    // The source's own trap may be reached only under this compiler.
    const Build plain = build_for_emulator(other, subject_, other.compiler().unoptimized(), meter_);
    const Outcome unchecked =
        plain.ok() ? sanitize_in_emulator(other, subject_, plain.code, {}, meter_) : plain.outcome;
    if (!has_run(unchecked) && !unchecked.stopped_by(Obstacle::Unsupported))
      return add(kTrappingBuild, CannotTell, "it also stops without the checks");
    add(kTrappingBuild, Faulty,
        "a signed integer overflow, a shift that is too wide, an index past an array or a missing return" +
            (outcome.place.empty() ? "" : ", at " + outcome.place));
  }

  const Lab& lab_;
  const Case& subject_;
  Meter* meter_;
  Screening made_;
};

}  // namespace

Build build_for_emulator(const Lab& lab, const Case& subject, const Level& level, Meter* meter) {
  return lab.emulated().build(make_unit({&subject}), level,
                              {.queue = Queue::Triage,
                               .build = {.product = Product::AllPtx, .for_emulator = true, .share_host_pass = true},
                               .meter = meter});
}

std::string Screening::fault() const {
  std::string text;
  for (const Opinion& opinion : opinions) {
    if (opinion.objects()) text += fmt::format("{}{} ({})", text.empty() ? "" : "; ", opinion.detail, opinion.tool);
  }
  return text;
}

Screening screen(const Lab& lab, const Case& subject, Meter* meter) {
  if (!subject.from_user() || subject.launches.empty() || !lab.can().runs_kernels) return {};
  return Screener(lab, subject, meter).run();
}

Screening screen_in_emulator(const Lab& lab, const Case& subject, const Compiled& code) {
  return Screener(lab, subject, nullptr).run_emulator(code);
}

std::vector<RunOutput> nudged_runs(const Lab& lab, const Case& subject, const Screening& screening, bool further) {
  using enum SanitizerOptions::Nudge;
  constexpr std::array ways{Up, Down, Mixed};
  if (!screening.emulated || screening.extreme_data) return {};
  std::vector<Outcome> outcomes(further ? kFurtherNudges : ways.size());
  parallel_for(outcomes.size(), ways.size(), [&](size_t i) {
    const SanitizerOptions options{
        .inexact_floats = true, .nudge = further ? Mixed : ways.at(i), .mixture = static_cast<u8>(further ? i + 1 : 0)};
    outcomes[i] = sanitize_in_emulator(lab, subject, screening.code, options, nullptr);
  });
  if (!std::ranges::all_of(outcomes, has_run)) return {};
  std::vector<RunOutput> outputs;
  outputs.reserve(outcomes.size());
  for (Outcome& outcome : outcomes) outputs.push_back(std::move(outcome.outputs[0]));
  return outputs;
}

bool may_have_padding(const Case& subject, const Argument& argument) {
  return argument.element.empty() || argument.element == kRecordElement || mentions_records(subject.source);
}

}  // namespace warpsmith
