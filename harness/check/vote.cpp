#include "harness/check/vote.hpp"

#include "harness/check/tolerance.hpp"
#include "harness/compilers/registry.hpp"

namespace warpsmith {
namespace {

/// Witnesses of one family can share a fault.
enum class Family : u8 { Own, Emulator, Host, Rival, User, Isa };

/// The less a witness optimizes, the more it weighs. The optimized levels that agree count as one.
constexpr unsigned kPlainWeight = 3;
constexpr unsigned kUsualWeight = 2;

struct Witness {
  std::string name;
  Family family = Family::Own;
  RunOutput output;
  enum class Role : u8 { Optimized, Unoptimized, Bystander } role = Role::Bystander;

  [[nodiscard]] bool is_level() const { return role != Role::Bystander; }
};

/// The witnesses that agree with one of them.
struct Party {
  const Witness* head = nullptr;
  std::vector<const Witness*> members{};
  Likeness to_expected = Likeness::Same;
  std::pair<size_t, unsigned> strength{};  ///< Its families, then its weight.
};

class Poll {
 public:
  Poll(const Lab& lab, const Case& subject, const Screening& screening, std::span<const Outcome> outcomes)
      : lab_(lab),
        subject_(subject),
        expects_(has_expectation(subject)),
        fixed_by_isa_(screening.fixed_by_isa),
        tolerances_((subject.is<UserProgram>() ? tolerances_in_text : tolerances_in_buffers)(lab, subject, screening)) {
    const bool from_ptx = subject.is_ptx();
    const Family family = !lab.can().sees_front_end
                              ? Family::Host
                              : (from_ptx && lab.can().stops_at_ptx() ? Family::Emulator : Family::Own);
    const std::string& plain = lab.compiler().unoptimized().name;
    for (const Outcome& outcome : outcomes) {
      if (outcome.state == Outcome::State::Ran)
        witnesses_.push_back({outcome.level, family, outcome.outputs[0],
                              outcome.level == plain ? Witness::Role::Unoptimized : Witness::Role::Optimized});
    }
    const bool emulated_already =
        lab.can().stops_at_ptx() && std::ranges::count(witnesses_, plain, &Witness::name) != 0;
    if (screening.emulated && !emulated_already) emulator_ = witnesses_.size();
    if (emulator_)
      witnesses_.push_back({from_ptx ? "the emulator" : "the emulator, on the PTX of " + plain,
                            from_ptx ? Family::Emulator : Family::Own, *screening.emulated});
    if (screening.on_host && !tolerances_->flags_change_floats())
      witnesses_.push_back({"the host", Family::Host, *screening.on_host});
  }

  Vote run(bool ask_rival) {
    if (witnesses_.empty()) return {};
    Party best = strongest();
    const bool disputed = best.to_expected == Likeness::Different ||
                          std::ranges::any_of(witnesses_, [&](const Witness& w) { return is_wrong(best, w); });
    // The host and the user may differ from every GPU's compiler, where C++ leaves the result open.
    const bool only_outsiders = std::ranges::none_of(
        best.members, [](const Witness* one) { return one->is_level() || one->family <= Family::Emulator; });
    const bool heard = ask_rival && disputed && (best.strength.first < 2 || only_outsiders) && hear_rival();
    if (heard) best = strongest();
    Vote vote = result(best);
    if (ask_rival && only_outsiders && !heard && !vote.wrong.empty()) {
      vote.doubt = fmt::format("every level differs from {}, and no other CUDA compiler could say who is right",
                               fmt::join(vote.agreeing, " and "));
      vote.wrong.clear();
    }
    return vote;
  }

 private:
  [[nodiscard]] Likeness likeness(const Witness& one, const Witness& other) const {
    return tolerances_->between(one.output, other.output);
  }
  [[nodiscard]] bool is_wrong(const Party& best, const Witness& one) const {
    return one.is_level() && likeness(*best.head, one) == Likeness::Different;
  }

  [[nodiscard]] Party party_of(const Witness& head) const {
    Party party{&head};
    std::set<Family> families;
    bool optimized = false;
    for (const Witness& one : witnesses_) {
      if (likeness(head, one) > Likeness::Allowed) continue;
      party.members.push_back(&one);
      families.insert(one.family);
      if (fixed_by_isa_ && one.family == Family::Emulator) families.insert(Family::Isa);
      if (one.role != Witness::Role::Optimized || !std::exchange(optimized, true))
        party.strength.second += one.role == Witness::Role::Unoptimized ? kPlainWeight : kUsualWeight;
    }
    if (expects_) party.to_expected = tolerances_->to_expected(subject_.expected[0], head.output);
    if (expects_ && party.to_expected <= Likeness::Allowed) {
      families.insert(Family::User);
      party.strength.second += kPlainWeight;
    }
    party.strength.first = families.size();
    return party;
  }

  Party strongest() {
    Party best;
    tied_ = false;
    for (auto head = witnesses_.begin(); head != witnesses_.end(); ++head) {
      if (std::any_of(witnesses_.begin(), head, [&](const Witness& earlier) {
            return earlier.output.buffers == head->output.buffers &&
                   earlier.output.guards_intact == head->output.guards_intact;
          }))
        continue;
      Party party = party_of(*head);
      // Other compilers may rightly choose otherwise, as in the order of a call's arguments. Against all levels, they
      // count only with the user or the emulator.
      const bool backed = (expects_ && party.to_expected <= Likeness::Allowed) ||
                          std::ranges::any_of(party.members, [](const Witness* one) {
                            return one->is_level() || one->family <= Family::Emulator;
                          });
      if (!backed && best.head != nullptr) continue;
      if (best.head != nullptr && party.strength == best.strength)
        tied_ = tied_ || likeness(*best.head, *head) == Likeness::Different;
      if (best.head != nullptr && party.strength <= best.strength) continue;
      best = std::move(party);
      tied_ = false;
    }
    return best;
  }

  bool hear_rival() {
    const std::string& name = lab_.compiler().info().rival;
    const std::optional<Lab> rival = name.empty() || !lab_.can().sees_front_end || tolerances_->flags_change_floats()
                                         ? std::nullopt
                                         : lab_.with_compiler(find_compiler(name));
    if (!rival) return false;
    const Level& level = rival->compiler().unoptimized();
    const Outcome outcome = rival->run(subject_, level, {.queue = Queue::Triage});
    if (outcome.state != Outcome::State::Ran) return false;
    witnesses_.push_back({rival->toolkit().label() + " at " + level.name, Family::Rival, outcome.outputs[0]});
    return true;
  }

  [[nodiscard]] std::string difference_from_expected(const RunOutput& output) const {
    const ExpectedOutput& expected = subject_.expected[0];
    const Mismatch m = compare(expected, output).value_or(Mismatch{});
    if (expected.lines) return difference_in_lines(expected, output, m);
    return fmt::format("word {} of {} is {:#x}, not the expected {:#x}", m.offset / 4,
                       subject_.launches[0].arguments[m.argument].name, m.actual, m.expected);
  }

  [[nodiscard]] Vote result(const Party& best) const {
    Vote vote;
    std::vector<const RunOutput*> right;
    std::vector<const RunOutput*> wrong;
    std::vector<std::string> doubtful;
    const bool levels_vouch = std::ranges::any_of(best.members, &Witness::is_level);
    for (const Witness* one : best.members) {
      vote.agreeing.push_back(one->name);
      if (one->is_level() || !levels_vouch) right.push_back(&one->output);
    }
    for (const Witness& one : witnesses_) {
      const Likeness found = likeness(*best.head, one);
      if (found == Likeness::Different && !one.is_level()) vote.notes.push_back(one.name + " gives another output");
      if (found == Likeness::Different && emulator_ && &one == &witnesses_[*emulator_])
        vote.against_emulator =
            compare(tolerances_->expectation(std::array{&one.output}, std::array{&best.head->output}),
                    best.head->output)
                .value_or(Mismatch{});
      if (found == Likeness::Doubtful && one.is_level()) doubtful.push_back(one.name);
      if (found != Likeness::Different || !one.is_level()) continue;
      vote.wrong.push_back(one.name);
      wrong.push_back(&one.output);
    }
    vote.expected = tolerances_->expectation(right, wrong);

    const std::string agreeing = fmt::format("{}", fmt::join(vote.agreeing, ", "));
    if (expects_ && best.to_expected <= Likeness::Allowed) vote.agreeing.emplace_back("--expect");
    vote.unclear = !doubtful.empty() && vote.wrong.empty() && !vote.against_emulator;
    if (!doubtful.empty())
      vote.doubt = fmt::format("the output of {} differs from that of {}, but may hang on {}",
                               fmt::join(doubtful, ", "), best.head->name, tolerances_->doubt());
    if (best.to_expected == Likeness::Doubtful)
      vote.doubt =
          fmt::format("{}, but that may hang on {}", difference_from_expected(best.head->output), tolerances_->doubt());
    if (best.to_expected == Likeness::Different && best.strength.first > 1)
      vote.against_expectation = fmt::format("{} (so say {})", difference_from_expected(best.head->output), agreeing);
    if (best.to_expected == Likeness::Different && best.strength.first == 1)
      vote.doubt = fmt::format("{}; so say {}, but no independent witness could tell who is right",
                               difference_from_expected(best.head->output), agreeing);
    if (tied_ && !vote.wrong.empty()) {
      vote.doubt = fmt::format("the output of {} differs from that of {}, and no witness could tell which is right",
                               fmt::join(vote.wrong, ", "), agreeing);
      vote.wrong.clear();
    }
    return vote;
  }

  const Lab& lab_;
  const Case& subject_;
  bool expects_;
  bool fixed_by_isa_;
  std::optional<size_t> emulator_;  ///< Among the witnesses.
  std::unique_ptr<Tolerances> tolerances_;
  std::vector<Witness> witnesses_;  ///< The levels come first.
  bool tied_ = false;
};

}  // namespace

bool has_expectation(const Case& subject) {
  return !subject.expected.empty() &&
         std::ranges::any_of(subject.expected[0].buffers, [](const std::string& bytes) { return !bytes.empty(); });
}

Vote hold_vote(const Lab& lab, const Case& subject, const Screening& screening, std::span<const Outcome> outcomes,
               bool ask_rival) {
  return Poll(lab, subject, screening, outcomes).run(ask_rival);
}

}  // namespace warpsmith
