// Weighs the runs of a user's source against each other, to find what it must give.
#pragma once

#include "harness/check/screening.hpp"
#include "harness/model/oracle.hpp"

namespace warpsmith {

struct Vote {
  /// What the source must give, as far as that is fixed. Nothing if no witness has run.
  std::optional<ExpectedOutput> expected{};
  std::vector<std::string> agreeing{};  ///< The witnesses that give it.
  std::vector<std::string> wrong{};     ///< The levels that give something else, which the source does not allow.
  std::string doubt{};                  ///< Not empty: there is a difference, and it cannot be told who is right.
  std::string against_expectation{};    ///< Not empty: independent witnesses agree against the user's expectation.
  std::vector<std::string> notes{};
  bool unclear = false;                        ///< The only doubt is about differences that the source may allow.
  std::optional<Mismatch> against_emulator{};  ///< Where the agreeing levels differ from the emulator, beyond doubt.
};

/// Whether the user expects anything of the case.
bool has_expectation(const Case& subject);

/// `outcomes` are the levels'. Another compiler is asked where they do not settle it, if `ask_rival`.
Vote hold_vote(const Lab& lab, const Case& subject, const Screening& screening, std::span<const Outcome> outcomes,
               bool ask_rival = true);

}  // namespace warpsmith
