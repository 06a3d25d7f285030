#include "harness/check/interesting.hpp"

#include "harness/check/binding.hpp"
#include "harness/check/vote.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

/// The level that is least likely to be wrong, of those at which the finding is right.
const Level* good_level(const Compiler& compiler, const Sample& sample) {
  std::vector<const Level*> order{&compiler.unoptimized(), &compiler.witness()};
  for (const Level& level : compiler.levels()) order.push_back(&level);
  const auto found = std::ranges::find_if(order, [&](const Level* level) {
    return std::ranges::any_of(sample.blame.levels, [&](const Row& row) {
      return row.name == level->name &&
             (row.cell.ok() || (is_compile_time(sample.failure.kind) && row.cell.state == Cell::State::Compiles));
    });
  });
  return found == order.end() ? nullptr : *found;
}

/// No tool may object, and the source may not slip away from one that has vouched for it.
bool stays_sound(const Sample& sample, const Screening& screening) {
  const std::string before = caveat_of(sample.opinions);
  auto is_emulated = [](const Opinion& o) {
    return o.from == Opinion::From::Emulator && o.says == Opinion::Says::Clean;
  };
  if (std::ranges::any_of(sample.opinions, is_emulated) && !screening.emulated) return false;
  return screening.fault().empty() && screening.bad_launch.empty() && screening.trouble.empty() &&
         (!screening.emulated || !before.empty() || caveat_of(screening.opinions).empty());
}

}  // namespace

std::optional<Case> still_interesting(const Lab& lab, const Sample& sample, std::vector<std::string> files) {
  const Failure& failure = sample.failure;
  Case subject = sample.subject;

  subject.set_files(std::move(files));
  const Trial trial = quick_trial(failure, nullptr);
  const Level& bad = lab.compiler().level(failure.level);
  const Level* good = good_level(lab.compiler(), sample);

  if (is_compile_time(failure.kind)) {
    if (!subject.is<UserProgram>()) subject.launches.clear(), subject.expected.clear();
    const bool shown = shows(failure, subject, lab.run(subject, bad, trial));
    return shown && (good == nullptr || lab.build(make_unit({&subject}), *good).ok())
               ? std::optional(std::move(subject))
               : std::nullopt;
  }

  // Most of C-Vise's texts do not compile, and that is quickly seen.
  if (!subject.is<UserProgram>() &&
      !lab.build(make_unit({&subject}), bad, {.queue = Queue::Triage, .build = {.product = Product::Ptx}}).ok())
    return std::nullopt;
  // The text may compute something else now, so its witnesses say anew what is expected.
  subject.expected = {{.buffers = std::vector<std::string>(subject.launches.at(0).arguments.size()),
                       .lines = subject.is<UserProgram>()}};
  const Screening screening = screen(lab, subject);
  if (!stays_sound(sample, screening) || (!subject.is<UserProgram>() && !has_kernel(subject, screening.code.ptx)))
    return std::nullopt;
  if (!screening.emulated &&
      std::ranges::any_of(ask_compute_sanitizer(lab, std::array<const Case*, 1>{&subject}), &Opinion::objects))
    return std::nullopt;
  if (good == nullptr && screening.on_host) subject.expected[0].buffers = screening.on_host->buffers;

  std::vector<Outcome> outcomes{lab.run(subject, bad, trial)};
  const bool as_emulated = screening.emulated && good != nullptr && outcomes[0].state == Outcome::State::Ran &&
                           outcomes[0].outputs[0].buffers == screening.emulated->buffers;
  if (as_emulated && good == &lab.compiler().unoptimized()) return std::nullopt;
  if (good != nullptr) outcomes.push_back(lab.run(subject, *good, trial));
  const Vote vote = hold_vote(lab, subject, screening, outcomes, false);
  if (!vote.expected || (good != nullptr && std::ranges::count(vote.agreeing, good->name) == 0)) return std::nullopt;
  subject.expected = {*vote.expected};
  const bool judged = failure.kind != Kind::WrongOutput || !vote.wrong.empty();
  return judged && shows(failure, subject, outcomes[0]) ? std::optional(std::move(subject)) : std::nullopt;
}

}  // namespace warpsmith
