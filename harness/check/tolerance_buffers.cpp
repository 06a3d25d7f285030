// The tolerances of a kernel's buffers, value by value.
#include <cmath>
#include <cstring>
#include <ranges>

#include "generator/ptx/machine/floats.hpp"
#include "harness/check/tolerance.hpp"

namespace warpsmith {
namespace {

constexpr size_t kWordBytes = 4;
constexpr Taint kFreeBytes = kTaintUnset | kTaintAddress;
constexpr double kDoubleShare = 1e-6;

/// A float in the format that the emulator has traced, or else a word.
struct Value {
  size_t buffer;
  size_t size;
  size_t offset;
  Taint taint;

  Value(size_t in, size_t byte, Taint traced)
      : buffer(in),
        size((traced & kTaintsFormat) != 0 ? ptx::format_of(traced).bits() / 8 : kWordBytes),
        offset(byte - (byte % size)),
        taint(traced) {}

  [[nodiscard]] bool is_float() const { return (taint & kTaintsFormat) != 0; }

  [[nodiscard]] u64 bits(const std::vector<std::string>& buffers) const {
    u64 value = 0;
    std::memcpy(&value, &buffers[buffer][offset], std::min(size, buffers[buffer].size() - offset));
    return value;
  }

  [[nodiscard]] double number(const std::vector<std::string>& buffers) const {
    return is_float() ? static_cast<double>(ptx::value_of(ptx::format_of(taint), bits(buffers)))
                      : static_cast<i32>(bits(buffers));
  }

  /// For 16 bits, it is two steps.
  [[nodiscard]] double share() const {
    if (size == 2) return std::ldexp(2.0, -static_cast<int>(ptx::format_of(taint).fraction_bits));
    return size == 8 ? kDoubleShare : kSingleShare;
  }
};

class BufferTolerances : public Tolerances {
 public:
  using Tolerances::Tolerances;

  [[nodiscard]] Likeness between(const RunOutput& one, const RunOutput& other) const override {
    if (one.guards_intact != other.guards_intact) return screening_.emulated ? Likeness::Different : untraced();
    const Likeness likeness = of_buffers(one.buffers, other.buffers, kTaintInexact);
    return likeness == Likeness::Different && nudge_further() ? of_buffers(one.buffers, other.buffers, kTaintInexact)
                                                              : likeness;
  }

  [[nodiscard]] Likeness to_expected(const ExpectedOutput& expected, const RunOutput& output) const override {
    Buffers wanted = output.buffers;
    for (size_t i = 0; i < wanted.size(); ++i) wanted[i].replace(0, expected.buffers[i].size(), expected.buffers[i]);
    for (const OpenBytes& open : expected.open)
      wanted[open.argument].replace(open.offset, open.size, output.buffers[open.argument], open.offset, open.size);
    return of_buffers(wanted, output.buffers, kTaintInexact | kTaintRounded);
  }

  [[nodiscard]] ExpectedOutput expectation(std::span<const RunOutput* const> right,
                                           std::span<const RunOutput* const> wrong) const override {
    ExpectedOutput expected{right[0]->buffers};
    for (u32 i = 0; i < expected.buffers.size(); ++i) {
      for (u32 at = 0; at < expected.buffers[i].size(); ++at) {
        auto agrees = [&](const RunOutput* one) { return one->buffers[i][at] == expected.buffers[i][at]; };
        auto differs = [&](const RunOutput* one) {
          const Value value(i, at, taint_at(i, at));
          return value.bits(expected.buffers) != value.bits(one->buffers) &&
                 of_value(expected.buffers, one->buffers, value, kTaintInexact) == Likeness::Different;
        };
        const bool fixed = screening_.emulated
                               ? without(taint_at(i, at) | everywhere_, kTaintRounded | kTaintsFormat) == 0
                               : untraced() == Likeness::Different;
        if (std::ranges::all_of(right, agrees) && (fixed || std::ranges::any_of(wrong, differs))) continue;
        if (expected.open.empty() || expected.open.back().argument != i ||
            expected.open.back().offset + expected.open.back().size != at)
          expected.open.push_back({i, at, 0});
        ++expected.open.back().size;
      }
    }
    return expected;
  }

 private:
  using Buffers = std::vector<std::string>;

  [[nodiscard]] Taint taint_at(size_t i, size_t at) const {
    const bool known = screening_.emulated && i < screening_.emulated->trace.buffers.size() &&
                       at < screening_.emulated->trace.buffers[i].size();
    return known ? screening_.emulated->trace.buffers[i][at] : 0;
  }

  /// A large difference is real if the float does not hang on the last bits of what it came from.
  [[nodiscard]] Likeness of_inexact_float(double one, double other, const Value& value, bool against_user) const {
    if (are_close(one, other, value.share())) return Likeness::Allowed;
    const double usual = value.number(screening_.emulated->buffers);
    double spread = 0;
    bool steady = !nudged().empty();
    for (const RunOutput& run : nudged()) {
      spread = std::max(spread, std::fabs(value.number(run.buffers) - usual));
      steady = steady && are_close(usual, value.number(run.buffers), value.share());
    }
    if (std::isfinite(spread) && std::fabs(one - other) <= spread) return Likeness::Allowed;
    // A compiler that folds an approximate function may have a wider domain than the GPU, and need not flush.
    const bool at_edge = !std::isfinite(one - other) || std::fabs(one - other) < std::numeric_limits<float>::min();
    return steady && !at_edge && !(relaxed_ && against_user) ? Likeness::Different : Likeness::Doubtful;
  }

  /// For what inexact floats only lead to, as by a rounding to an integer or by a branch.
  [[nodiscard]] Likeness of_derived(const Buffers& one, const Buffers& other, const Value& value) const {
    const Buffers& usual = screening_.emulated->buffers;
    if (nudged().empty()) return Likeness::Doubtful;
    auto moves = [&](const RunOutput& run) { return value.bits(run.buffers) != value.bits(usual); };
    if (std::ranges::none_of(nudged(), moves)) return Likeness::Different;
    auto is_reached = [&](const Buffers& buffers) {
      // Several narrow numbers in a word each move by themselves.
      const u64 bits = value.bits(buffers);
      u64 unseen = bits ^ value.bits(usual);
      for (const RunOutput& run : nudged()) {
        for (u64 byte = 0xff; byte != 0; byte <<= 8)
          unseen &= ((bits ^ value.bits(run.buffers)) & byte) == 0 ? ~byte : ~u64{0};
      }
      const auto [least, most] = std::ranges::minmax(
          nudged() | std::views::transform([&](const RunOutput& run) { return value.number(run.buffers); }));
      return unseen == 0 || (least <= value.number(buffers) && value.number(buffers) <= most);
    };
    return is_reached(one) && is_reached(other) ? Likeness::Allowed : Likeness::Doubtful;
  }

  /// A copy of a record need not copy its padding, and so may leave a word as it was.
  [[nodiscard]] bool may_be_padding(const Buffers& one, const Buffers& other, const Value& value) const {
    const Argument& argument = subject_.launches[0].arguments[value.buffer];
    auto is_as_given = [&](const Buffers& buffers) {
      return buffers[value.buffer].compare(value.offset, value.size, argument.bytes, value.offset, value.size) == 0;
    };
    if (argument.element != kRecordElement) return false;
    for (size_t at = value.offset; at < std::min(value.offset + value.size, argument.bytes.size()); ++at) {
      const std::array sides{one[value.buffer][at], other[value.buffer][at]};
      if (sides[0] != sides[1] && std::ranges::count(sides, argument.bytes[at]) == 0) return false;
    }
    return is_as_given(screening_.emulated->buffers);
  }

  /// Of a value that differs. `loose` has the taints under which floats may.
  [[nodiscard]] Likeness of_value(const Buffers& one, const Buffers& other, const Value& value, Taint loose) const {
    if (!screening_.emulated) return untraced();
    if ((value.taint & kFreeBytes) != 0) return Likeness::Allowed;
    const double a = value.number(one);
    const double b = value.number(other);
    // NaNs have many spellings, and zeros two.
    if (value.is_float() && (value.taint & (kTaintRounded | kTaintInexact)) != 0 && are_close(a, b, 0))
      return Likeness::Allowed;
    Likeness likeness = Likeness::Different;
    if (value.is_float() && (value.taint & loose) != 0) {
      likeness = of_inexact_float(a, b, value, (loose & kTaintRounded) != 0);
    } else if (((value.taint | everywhere_) & loose) != 0) {
      likeness = of_derived(one, other, value);
    }
    const bool open =
        ((value.taint | everywhere_) & (kTaintOrder | kTaintFromUnset)) != 0 || may_be_padding(one, other, value);
    return open ? std::min(likeness, Likeness::Doubtful) : likeness;
  }

  /// Whether the words whose place or value hangs on the order of atomics are the same, in any order.
  [[nodiscard]] bool are_reordered(const Buffers& one, const Buffers& other, size_t i) const {
    auto sorted = [&](const Buffers& buffers) {
      std::vector<u64> words;
      for (size_t at = 0; at < buffers[i].size(); at += kWordBytes) {
        if ((taint_at(i, at) & kTaintOrder) != 0) words.push_back(Value(i, at, 0).bits(buffers));
      }
      std::ranges::sort(words);
      return words;
    };
    return sorted(one) == sorted(other);
  }

  [[nodiscard]] Likeness of_buffers(const Buffers& one, const Buffers& other, Taint loose) const {
    Likeness worst = Likeness::Same;
    for (size_t i = 0; i < one.size(); ++i) {
      if (one[i] == other[i]) continue;
      if (one[i].size() != other[i].size()) return Likeness::Different;
      const bool reordered = are_reordered(one, other, i);
      for (size_t at = 0; at < one[i].size() && worst != Likeness::Different; ++at) {
        if (one[i][at] == other[i][at]) continue;
        const Value value(i, at, taint_at(i, at));
        worst = std::max(worst, reordered && (value.taint & kTaintOrder) != 0 ? Likeness::Allowed
                                                                              : of_value(one, other, value, loose));
      }
    }
    return worst;
  }
};

}  // namespace

std::unique_ptr<Tolerances> tolerances_in_buffers(const Lab& lab, const Case& subject, const Screening& screening) {
  return std::make_unique<BufferTolerances>(lab, subject, screening);
}

}  // namespace warpsmith
