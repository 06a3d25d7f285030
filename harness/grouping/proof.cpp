#include "harness/grouping/proof.hpp"

#include "harness/grouping/similarity.hpp"

namespace warpsmith {
namespace {

enum Part : u8 { Front = 1, Optimizer = 2, Back = 4, Host = 8, Header = 16, Any = 31 };

/// One bit for each part that may be at fault.
unsigned parts_of(Stage stage) {
  switch (stage) {
    case Stage::Unknown: break;
    case Stage::FrontEnd: return Front;
    case Stage::Optimizer: return Optimizer;
    case Stage::FrontEndOrOptimizer: return Front | Optimizer;
    case Stage::OptimizerOrBackEnd:
    case Stage::Linker: return Optimizer | Back;
    case Stage::BackEnd:
    case Stage::Driver: return Back;
    case Stage::HostPass:
    case Stage::HostCompiler: return Host;
    // Without clang, a header's fault looks like the optimizer's.
    case Stage::Header: return Header | Optimizer;
  }
  return Any;
}

/// Each version of a compiler has its own addresses, so a bug has several places.
std::vector<std::string> places_of(const Evidence& e) {
  if (!e.header.empty()) return {e.header};
  std::vector<std::string> places = e.signature.messages;
  if (!known_by_message(e.failure)) return places;
  places.push_back(e.failure.detail);
  for (const Row& row : e.toolkits) {
    if (row.cell.fails_as(e.failure.kind) && !signal_in(row.cell.detail).empty()) places.push_back(row.cell.detail);
  }
  return places;
}

bool trigger_cures(const Evidence& one, const Evidence& other) {
  return std::ranges::any_of(one.signature.triggers,
                             [&](const Trigger& trigger) { return other.signature.cures.contains(trigger); });
}

/// Whether `other` has each side of the pairs that cure `one`. If not, `one` may need something more, such as a guard.
bool has_all_sides(const Evidence& one, const Evidence& other) {
  auto has = [&](const std::string& side) {
    return other.signature.traits.contains(side) ||
           std::ranges::any_of(other.signature.cures,
                               [&](const Trigger& cure) { return cure.first == side || cure.second == side; });
  };
  return std::ranges::all_of(one.signature.cures, [&](const Trigger& cure) {
    return !cure.is_pair() || (has(cure.first) && has(cure.second));
  });
}

/// Where nothing cures two generated programs, all that can be compared is what they consist of.
bool are_incurable_twins(const Evidence& a, const Evidence& b) {
  return a.reduced && b.reduced && !a.language.empty() && a.language == b.language && a.signature.triggers.empty() &&
         b.signature.triggers.empty() && a.signature.traits == b.signature.traits;
}

/// In a program of full size, most wrong values have no explanation. So there a missing one says nothing.
bool are_explained_alike(const Evidence& a, const Evidence& b) {
  const std::string_view one = firm_name(a.explanations);
  const std::string_view other = firm_name(b.explanations);
  return one == other || (one.empty() && !a.reduced) || (other.empty() && !b.reduced);
}

/// One fault may end at several addresses. But other words, or a hang in another function, are another symptom.
bool fail_alike(const Evidence& a, const Evidence& b) {
  const std::string signal = signal_in(a.failure.detail);
  const bool one_symptom = goes_by_message(a.failure.kind) && !signal.empty()
                               ? signal == signal_in(b.failure.detail)
                               : places_of(a).empty() || places_of(b).empty() || share_place(a, b);
  return one_symptom && may_lie_in_one_part(a, b) && a.signature.fails_unoptimized == b.signature.fails_unoptimized;
}

bool are_one_program(const Evidence& a, const Evidence& b) {
  return a.source_hash == b.source_hash && (share_place(a, b) || fail_alike(a, b));
}

/// ptxas has one message for most internal errors, and unrelated crashes end at one address. So a crash needs a cure.
bool share_place_and_cure(const Evidence& a, const Evidence& b) {
  return share_place(a, b) &&
         (!goes_by_message(a.failure.kind) || trigger_cures(a, b) || trigger_cures(b, a) || are_incurable_twins(a, b));
}

bool cure_each_other(const Evidence& a, const Evidence& b) {
  const bool mutual = trigger_cures(a, b) && trigger_cures(b, a) && has_all_sides(a, b) && has_all_sides(b, a);
  return (mutual || are_incurable_twins(a, b)) && fail_alike(a, b) && differing_rows(a.toolkits, b.toolkits).empty() &&
         are_explained_alike(a, b);
}

}  // namespace

bool same_cause(const Evidence& a, const Evidence& b) {
  return a.failure.kind == b.failure.kind &&
         (are_one_program(a, b) || share_place_and_cure(a, b) || cure_each_other(a, b));
}

bool share_place(const Evidence& a, const Evidence& b) {
  const std::vector<std::string> others = places_of(b);
  return std::ranges::any_of(places_of(a), [&](const std::string& place) {
    return std::ranges::any_of(others, [&](const std::string& other) {
      return a.failure.kind == Kind::CompilerHang ? hang_in_one_place(place, other) : place == other;
    });
  });
}

bool may_lie_in_one_part(const Evidence& a, const Evidence& b) {
  // Two front ends have only the back end and the headers in common.
  return (parts_of(a.stage) & parts_of(b.stage) & (a.optimizer == b.optimizer ? Any : Back | Header)) != 0;
}

}  // namespace warpsmith
