// The leeway of a kernel's buffers, word by word.
#include <cmath>
#include <cstring>

#include "harness/check/data_file.hpp"
#include "harness/check/leeway.hpp"

namespace warpsmith {
namespace {

constexpr size_t kWordBytes = 4;
constexpr Marks kFreeBytes = kMarkUnset | kMarkAddress;
/// The fast intrinsics have an absolute error near zero.
constexpr double kSingleFloor = 1e-5;

/// The value of this size that the byte is part of.
template <class T>
T value_around(const std::string& bytes, size_t at) {
  T value{};
  at -= at % sizeof(T);
  std::memcpy(&value, bytes.data() + at, std::min(sizeof(T), bytes.size() - at));
  return value;
}

/// Whether each part of the word, as a number of type T, is within `steps` of the other's.
template <class T>
bool within_steps(const std::string& one, const std::string& other, size_t at, T steps) {
  for (size_t part = at; part < std::min(at + kWordBytes, one.size()); part += sizeof(T)) {
    const T a = value_around<T>(one, part);
    const T b = value_around<T>(other, part);
    if (std::min(static_cast<T>(a - b), static_cast<T>(b - a)) > steps) return false;
  }
  return true;
}

/// A pointer is often cast, so any reading that the element does not rule out will do.
bool are_near(const std::string& one, const std::string& other, size_t at, const std::string& element) {
  const auto a = value_around<float>(one, at);
  const auto b = value_around<float>(other, at);
  if (element == "f32") return are_close(a, b, kSingleShare) || std::fabs(a - b) <= kSingleFloor;
  if (are_close(value_around<double>(one, at), value_around<double>(other, at), kDoubleShare) &&
      (element == "f64" || std::isnormal(value_around<double>(one, at))))
    return true;
  if (element == "f64") return false;
  if (within_steps<u16>(one, other, at, 2) || within_steps<u8>(one, other, at, 1) ||
      within_steps<u32>(one, other, at, 1))
    return true;
  return bytes_of_number(element) != 2 && are_close(a, b, kSingleShare);
}

bool looks_like_address(const std::string& bytes, size_t at) {
  const u64 high = value_around<u64>(bytes, at) >> 40;
  return high >= 0x70 && high <= 0xff;
}

bool same_words_in_any_order(const std::string& one, const std::string& other) {
  auto sorted = [](const std::string& bytes) {
    std::vector<u32> words;
    for (size_t at = 0; at < bytes.size(); at += kWordBytes) words.push_back(value_around<u32>(bytes, at));
    std::ranges::sort(words);
    return words;
  };
  return sorted(one) == sorted(other);
}

class BufferLeeway : public Leeway {
 public:
  using Leeway::Leeway;

  [[nodiscard]] Likeness between(const RunOutput& one, const RunOutput& other) const override {
    return one.guards_intact != other.guards_intact ? Likeness::Different
                                                    : of_buffers(one.buffers, other.buffers, kMarkInexact);
  }

  [[nodiscard]] Likeness to_expected(const ExpectedOutput& expected, const RunOutput& output) const override {
    std::vector<std::string> wanted = output.buffers;
    for (size_t i = 0; i < wanted.size(); ++i) wanted[i].replace(0, expected.buffers[i].size(), expected.buffers[i]);
    for (const OpenBytes& open : expected.open)
      wanted[open.argument].replace(open.offset, open.size, output.buffers[open.argument], open.offset, open.size);
    return of_buffers(wanted, output.buffers, kMarkInexact | kMarkRounded);
  }

  [[nodiscard]] ExpectedOutput expectation(std::span<const RunOutput* const> right,
                                           std::span<const RunOutput* const> wrong) const override {
    ExpectedOutput expected{right[0]->buffers};
    for (u32 i = 0; i < expected.buffers.size(); ++i) {
      const std::string& bytes = expected.buffers[i];
      for (u32 at = 0; at < bytes.size(); ++at) {
        const u32 word = at - (at % kWordBytes);
        auto agrees = [&](const RunOutput* one) { return one->buffers[i][at] == bytes[at]; };
        auto differs = [&](const RunOutput* one) {
          return of_word(bytes, one->buffers[i], i, word, kMarkInexact) == Likeness::Different;
        };
        const bool sure = screening_.emulated && (word_marks(i, word) & ~(kMarkRounded | kFreeBytes)) == 0;
        if ((byte_marks(i, at) & kFreeBytes) == 0 && std::ranges::all_of(right, agrees) &&
            (sure || std::ranges::any_of(wrong, differs) || (is_plain(i) && everywhere_ <= kMarkRounded)))
          continue;
        if (expected.open.empty() || expected.open.back().argument != i ||
            expected.open.back().offset + expected.open.back().size != at)
          expected.open.push_back({i, at, 0});
        ++expected.open.back().size;
      }
    }
    return expected;
  }

 private:
  [[nodiscard]] const Argument& argument(size_t i) const { return subject_.launches[0].arguments[i]; }
  /// For a kernel that was not emulated.
  [[nodiscard]] bool is_plain(size_t i) const {
    return !screening_.emulated && !may_have_padding(subject_, argument(i));
  }

  [[nodiscard]] Marks byte_marks(size_t i, size_t at) const {
    const bool known = screening_.emulated && i < screening_.emulated->marked.buffers.size() &&
                       at < screening_.emulated->marked.buffers[i].size();
    return known ? static_cast<Marks>(screening_.emulated->marked.buffers[i][at]) : 0;
  }

  [[nodiscard]] Marks word_marks(size_t i, size_t at) const {
    Marks marks = everywhere_;
    for (size_t n = 0; n < kWordBytes; ++n) marks |= byte_marks(i, at + n);
    return marks;
  }

  /// Whether the word is one float, whatever the pointer says. Packed numbers and the parts of a double move otherwise.
  [[nodiscard]] bool moves_as_float(size_t i, size_t at) const {
    if (!screening_.emulated || bytes_of_number(argument(i).element) != kWordBytes) return false;
    const std::string& usual = screening_.emulated->buffers[i];
    const auto value = value_around<float>(usual, at);
    return !nudged().empty() && std::isnormal(value) && std::ranges::all_of(nudged(), [&](const RunOutput& run) {
      return are_close(value, value_around<float>(run.buffers[i], at), kSingleShare);
    }) && std::ranges::any_of(nudged(), [&](const RunOutput& run) {
      return value_around<float>(run.buffers[i], at) != value;
    });
  }

  /// A large difference in an inexact value is real if the value does not hang on the last bits of what it came from.
  [[nodiscard]] Likeness of_inexact(const std::string& one, const std::string& other, size_t i, size_t at) const {
    const std::string& element = argument(i).element;
    if (are_near(one, other, at, element)) {
      const bool near_as_floats = element == "f64" || are_near(one, other, at, "f32");
      return near_as_floats || !moves_as_float(i, at) ? Likeness::Allowed : Likeness::Different;
    }
    if (!screening_.emulated || nudged().empty()) return Likeness::Doubtful;
    const std::string& usual = screening_.emulated->buffers[i];
    if (std::ranges::all_of(nudged(),
                            [&](const RunOutput& run) { return are_near(usual, run.buffers[i], at, element); }))
      return Likeness::Different;
    auto distance = [&](const std::string& a, const std::string& b) {
      return element == "f64" ? std::fabs(value_around<double>(a, at) - value_around<double>(b, at))
                              : std::fabs(value_around<float>(a, at) - value_around<float>(b, at));
    };
    const bool within = std::ranges::any_of(
        nudged(), [&](const RunOutput& run) { return distance(one, other) <= distance(usual, run.buffers[i]); });
    return within ? Likeness::Allowed : Likeness::Doubtful;
  }

  /// `loose` has the marks under which floats may differ.
  [[nodiscard]] Likeness of_word(const std::string& one, const std::string& other, size_t i, size_t at,
                                 Marks loose) const {
    bool differs = false;
    bool matters = false;
    bool unwritten = true;
    for (size_t n = at; n < std::min(at + kWordBytes, one.size()); ++n) {
      if (one[n] == other[n]) continue;
      differs = true;
      // A copy of a record need not copy its padding.
      const bool skipped = one[n] == argument(i).bytes[n] || other[n] == argument(i).bytes[n];
      matters = matters || (byte_marks(i, n) & kFreeBytes) == 0;
      unwritten = unwritten && skipped;
    }
    if (!matters) return differs ? Likeness::Allowed : Likeness::Same;
    const Marks marks = word_marks(i, at);
    if (!screening_.emulated && looks_like_address(one, at) && looks_like_address(other, at)) return Likeness::Allowed;
    // NaNs have many spellings, and zeros two.
    if ((marks & kMarkRounded) != 0 && (are_close(value_around<float>(one, at), value_around<float>(other, at), 0) ||
                                        are_close(value_around<double>(one, at), value_around<double>(other, at), 0)))
      return Likeness::Allowed;
    const Likeness likeness = (marks & loose) != 0 ? of_inexact(one, other, i, at) : Likeness::Different;
    const bool padding = screening_.emulated ? unwritten && argument(i).element == kRecordElement &&
                                                   screening_.emulated->buffers[i].compare(
                                                       at, kWordBytes, argument(i).bytes, at, kWordBytes) == 0
                                             : argument(i).element == kRecordElement || (unwritten && !is_plain(i));
    return (marks & (kMarkOrder | kMarkFromUnset)) != 0 || padding ? std::min(likeness, Likeness::Doubtful) : likeness;
  }

  [[nodiscard]] Likeness of_buffers(const std::vector<std::string>& one, const std::vector<std::string>& other,
                                    Marks loose) const {
    Likeness all = Likeness::Same;
    for (size_t i = 0; i < one.size(); ++i) {
      if (one[i] == other[i]) continue;
      if (one[i].size() != other[i].size()) return Likeness::Different;
      Likeness worst = Likeness::Same;
      for (size_t at = 0; at < one[i].size() && worst != Likeness::Different; at += kWordBytes)
        worst = std::max(worst, of_word(one[i], other[i], i, at, loose));
      all = std::max(
          all, worst == Likeness::Doubtful && same_words_in_any_order(one[i], other[i]) ? Likeness::Allowed : worst);
    }
    return all;
  }
};

}  // namespace

std::unique_ptr<Leeway> leeway_in_buffers(const Lab& lab, const Case& subject, const Screening& screening) {
  return std::make_unique<BufferLeeway>(lab, subject, screening);
}

}  // namespace warpsmith
