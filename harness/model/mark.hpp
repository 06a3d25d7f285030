// A user's verdict on a bug.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "generator/core/scalar.hpp"

namespace warpsmith {

struct Mark {
  /// Unmarked takes an earlier mark back. It is stored too, so that a merge does not bring that one in again.
  enum class As : u8 { Unmarked, Reported, Duplicate, Distinct, NotABug };

  As as = As::Unmarked;
  std::string url{};
  std::string of{};  ///< The id of the bug that it is a duplicate of, or distinct from.
  std::string note{};
  u64 time = 0;  ///< In milliseconds of Unix time. Of two marks, the later holds. Zero: there never was one.

  bool operator==(const Mark&) const = default;

  /// Whether the user is done with the bug.
  [[nodiscard]] bool settles() const { return as != As::Unmarked && as != As::Distinct; }
  [[nodiscard]] bool sets_apart_from(const std::string& id) const {
    return as == As::Distinct && (of.empty() || of == id);
  }
  /// Takes the other's place if that is later, and says so.
  bool update(const Mark& other) {
    if (other.time <= time) return false;
    *this = other;
    return true;
  }
};

inline constexpr std::array<std::string_view, 5> kMarkNames{"unmarked", "reported", "duplicate", "distinct",
                                                            "not-a-bug"};

}  // namespace warpsmith
