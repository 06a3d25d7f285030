// How alike the evidence of two samples is. It ranks bugs, and never merges them.
#pragma once

#include "harness/model/evidence.hpp"

namespace warpsmith {

/// One thing that samples can have in common.
struct Clue {
  enum class Sort : u8 { Part, Operation, Explanation, Place, WrongSince, WrongUntil, LowestLevel };
  Sort sort = Sort::Part;
  Trigger what;  ///< Only an Operation can be a pair.
  bool operator==(const Clue&) const = default;
  auto operator<=>(const Clue& other) const { return std::tie(sort, what) <=> std::tie(other.sort, other.what); }
};

/// A set of samples. A clue counts the more, the fewer of them have it.
class Likeness {
 public:
  /// The records must outlive this.
  explicit Likeness(std::vector<const Evidence*> samples);

  /// From 0 to 1, for two samples by their places. If it is at most `to_beat`, any value up to that may be given.
  [[nodiscard]] double between(size_t one, size_t other, double to_beat = 0) const;
  /// The clues of `one` that `other` has too, or else lacks. The weightiest is first.
  [[nodiscard]] std::vector<Clue> clues(size_t one, size_t other, bool shared) const;

 private:
  struct Weight {
    u32 clue;
    float value;
  };
  std::vector<const Evidence*> samples_;
  std::vector<Clue> clues_;
  std::vector<std::vector<Weight>> weights_;  ///< For each sample, by clue. Their squares add up to one.
};

/// The names of the rows with which one table fails and the other is right.
std::vector<std::string> differing_rows(std::span<const Row> one, std::span<const Row> other);

}  // namespace warpsmith
