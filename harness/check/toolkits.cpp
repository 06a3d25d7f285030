#include "harness/check/toolkits.hpp"

#include "harness/lab/offer.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

/// Throws UsageError if the toolkit cannot do what the user has asked of the lab.
void require_fit(const Lab& lab, const Toolkit& toolkit) {
  if (!toolkit.builds_for(lab.arch())) throw UsageError("it cannot build for " + lab.arch().name());
  const Lab other = lab.with_toolkit(toolkit);
  if (const auto lack = lacks(other, lab.compiler().main_level())) throw UsageError(*lack);
  for (const Level& level : all_levels(other)) {
    if (lacks(other, level)) throw UsageError("it has no level " + level.name);
  }
}

/// With compute-sanitizer's opinion, where the emulator has none.
Screening screen_fully(const Lab& lab, const Case& subject, const Announce& note) {
  Screening screening = screen(lab, subject);
  if (!screening.opinions.empty() && screening.fault().empty() && screening.bad_launch.empty() && !screening.emulated &&
      lab.can().sees_back_end)
    std::ranges::copy(ask_compute_sanitizer(lab, std::array{&subject}), std::back_inserter(screening.opinions));
  std::ranges::for_each(screening.notes, note);
  for (const Opinion& opinion : screening.opinions) {
    if (opinion.says != Opinion::Says::CannotTell || !screening.fault().empty()) continue;
    note(fmt::format("the source is not checked {}: {}",
                     opinion.from == Opinion::From::Host
                         ? "on the host"
                         : (opinion.from == Opinion::From::Emulator ? "in the emulator" : "by " + opinion.tool),
                     opinion.detail));
  }
  return screening;
}

}  // namespace

CheckResult check_toolkits(const Lab& lab, const Case& subject, bool others_too, const CheckListener& listener,
                           const MadeUpCheck* made_up) {
  bool only_made_up = made_up != nullptr && subject.launches.empty();
  const Screening screening = only_made_up ? Screening{} : screen_fully(lab, subject, listener.note);
  if (!screening.fault().empty()) {
    // The sizes and the zeros of `in` and `out` are warpsmith's choice too.
    auto emulator_objects = [](const Opinion& o) { return o.from == Opinion::From::Emulator && o.objects(); };
    only_made_up = made_up != nullptr && std::ranges::any_of(screening.opinions, emulator_objects) &&
                   made_up->suits_same_threads();
    if (!only_made_up) return {.ruling = Ruling::SourceFault, .reason = screening.fault()};
    listener.note("the default `in` and `out` do not suit the kernel, so only made-up launches are used: " +
                  screening.fault());
  }
  auto check_one = [&](const Lab& where) {
    if (only_made_up) return made_up->check(where);
    CheckResult usual = check(where, subject, screening);
    if (made_up == nullptr || usual.ruling != Ruling::NoBug) return usual;
    CheckResult further = made_up->check(where);
    if (further.ruling == Ruling::CompilerBug) return further;
    usual.made_up = std::move(further.made_up);
    return usual;
  };

  std::set<Kind> kinds;
  auto check_with = [&](const Lab& where) {
    if (const auto note = where.toolkit().borrows_for(subject.source)) listener.note(*note);
    CheckResult result = check_one(where);
    std::ranges::for_each(result.notes, listener.note);
    listener.levels(where.toolkit(), result.levels);
    const std::set<Kind> earlier = kinds;
    for (Sample& sample : result.samples) {
      kinds.insert(sample.failure.kind);
      if (!earlier.contains(sample.failure.kind)) listener.found(where, std::move(sample));
    }
    result.samples.clear();
    return result;
  };
  CheckResult all = check_with(lab);
  if (all.ruling == Ruling::SourceFault || !others_too) return all;

  for (const Toolkit& toolkit : lab.compiler().installed(lab.sandbox())) {
    if (toolkit.version == lab.toolkit().version) continue;
    auto skip = [&](const std::exception& error) { listener.note(toolkit.label() + " is left out: " + error.what()); };
    try {
      require_fit(lab, toolkit);
      // What the first toolkit takes and an older one refuses may just be too new for it.
      CheckResult other = check_with(lab.with_toolkit(toolkit));
      if (other.ruling == Ruling::SourceFault || other.ruling == Ruling::Undecided)
        listener.note(fmt::format("with {}, {}", toolkit.label(), other.reason));
      if (other.ruling == Ruling::CompilerBug && all.ruling != Ruling::CompilerBug) all = std::move(other);
    } catch (const UsageError& error) {
      skip(error);
    } catch (const MachineError& error) {
      skip(error);
    }
  }
  return all;
}

}  // namespace warpsmith
