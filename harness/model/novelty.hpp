// How a bug relates to the bugs that are already known. It is worked out for each list, and never stored.
#pragma once

#include <string>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith {

struct Neighbour {
  enum class From : u8 { ThisList, Known, Catalogue };
  std::string id;
  std::string title;
  From from = From::ThisList;
  double similarity = 0;                   ///< From 0 to 1.
  std::string shared{};                    ///< A sentence. Backticks enclose code.
  std::string differs{};                   ///< Likewise. Either may be empty.
  std::vector<std::string> workarounds{};  ///< Of that bug.
  std::vector<std::string> right_with{};   ///< The versions that do not have that bug.
};

struct Novelty {
  std::vector<Neighbour> nearest{};  ///< Up to three, the most similar first.
  std::string probable_repeat_of{};  ///< The id of the first, if that is close. Mostly empty.
};

}  // namespace warpsmith
