// Programs in which the spellings of C++ and of CUDA's libraries occur.
#pragma once

#include <set>

#include "harness/languages/profiles.hpp"

namespace warpsmith::test {

inline bool has_spelling(const Program& program, const Spelling& spelling) {
  return any_spelling(program, [&](const Spelling& one) { return &one == &spelling; });
}

/// Generated programs, each of which has a spelling that those before it lack. All are C++20, and so share units.
inline std::vector<Case> cases_with_every_spelling() {
  std::vector<Case> kept;
  std::set<const Spelling*> seen;
  for (u64 seed = 0; seed < 2000 && seen.size() < spellings().size(); ++seed) {
    Program program = generate(seed, *find_profile(seed % 2 == 0 ? "cpp" : "libraries"), {.standard = 20});
    auto is_new = [&](const Spelling& spelling) { return !seen.contains(&spelling); };
    auto made = any_spelling(program, is_new) ? try_case(std::move(program)) : std::nullopt;
    if (!made) continue;
    for (const Spelling& spelling : spellings()) {
      if (has_spelling(tree_of(*made), spelling)) seen.insert(&spelling);
    }
    kept.push_back(std::move(*made));
  }
  return kept;
}

}  // namespace warpsmith::test
