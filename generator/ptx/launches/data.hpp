// The numbers in a made-up buffer.
#pragma once

#include "generator/ptx/launches/facts.hpp"

namespace warpsmith::ptx {

/// The tame ones come first.
enum class Filling : u8 {
  Small,      ///< Integers from 0 to 15. Floats are eighths from -2 to 2, whose sums and products are exact.
  Positive,   ///< Integers from 1 to 4. Floats between 0 and 1, with all their digits.
  Signed,     ///< Integers of up to three digits, and floats up to 16, of either sign.
  Ascending,  ///< As the offsets of rows are.
  Distinct,   ///< The indices of the buffer itself, in another order.
  Few,        ///< From -1 to 2, as flags and marks are.
  Zeros,
  Bits,      ///< Random integers. Finite floats of any size.
  Boundary,  ///< Many values are at the edges of their type. Floats stay finite.
  Special,   ///< The same, with some infinities and NaNs.
};

/// For a user, in the order of Filling.
inline constexpr std::array kFillingNames{"small",      "positive", "signed",     "ascending", "distinct",
                                          "few-valued", "zero",     "random-bit", "boundary",  "NaN and boundary"};
constexpr bool is_extreme(Filling filling) { return filling >= Filling::Bits; }

/// A longer buffer of the same seed starts with the same numbers.
std::string made_up_data(const Field& field, Filling filling, u64 seed, size_t bytes);

/// The low `field.width` bytes of it are the value, as an integer or as the field's kind of float.
u64 bits_of(const Field& field, double value);

}  // namespace warpsmith::ptx
