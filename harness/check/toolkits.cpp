#include "harness/check/toolkits.hpp"

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// Throws UsageError if the toolkit cannot do what the user has asked of the lab.
void require_fit(const Lab& lab, const Toolkit& toolkit) {
  if (!toolkit.builds_for(lab.arch())) throw UsageError("it cannot build for " + lab.arch().name());
  const Lab other = lab.with_toolkit(toolkit);
  if (const auto lack = other.lacks(lab.compiler().main_level())) throw UsageError(*lack);
  for (const Level& level : other.all_levels()) {
    if (other.lacks(level)) throw UsageError("it has no level " + level.name);
  }
}

}  // namespace

std::string check_toolkits(const Lab& lab, const Case& subject, bool others_too, const CheckListener& listener) {
  const Screening screening = screen(lab, subject);
  if (!screening.not_on_host.empty()) listener.note("the source is not checked on the host: " + screening.not_on_host);
  if (!screening.fault.empty()) return screening.fault;

  std::set<Kind> kinds;
  auto check_with = [&](const Lab& where, bool first) {
    if (const auto note = where.toolkit().borrows_for(subject.source)) listener.note(*note);
    CheckResult result = check(where, subject, screening, first);
    std::ranges::for_each(result.notes, listener.note);
    listener.levels(where.toolkit(), result.levels);
    const std::set<Kind> earlier = kinds;
    for (Sample& sample : result.samples) {
      kinds.insert(sample.failure.kind);
      if (!earlier.contains(sample.failure.kind)) listener.found(where, std::move(sample));
    }
    return result.source_fault;
  };
  if (std::string fault = check_with(lab, true); !fault.empty() || !others_too) return fault;

  for (const Toolkit& toolkit : lab.compiler().installed(lab.sandbox())) {
    if (toolkit.version == lab.toolkit().version) continue;
    auto skip = [&](const std::exception& error) { listener.note(toolkit.label() + " is left out: " + error.what()); };
    try {
      require_fit(lab, toolkit);
      // What the first toolkit takes and an older one refuses may just be too new for it.
      const std::string fault = check_with(lab.with_toolkit(toolkit), false);
      if (!fault.empty()) listener.note(fmt::format("with {}, {}", toolkit.label(), fault));
    } catch (const UsageError& error) {
      skip(error);
    } catch (const MachineError& error) {
      skip(error);
    }
  }
  return "";
}

}  // namespace warpsmith
