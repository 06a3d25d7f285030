// PTX's scalar video instructions. No GPU since sm_70 has them, so ptxas expands each into several others.
// Two forms are left out, since ptxas gets them wrong at every level and their findings could only be suspect. The
// catalogue has both: `.sat` into a part of a word (wrong-output-6508bc) and unsigned `vmad.sat` (wrong-output-585016).
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

enum class Does : u8 { Add, Subtract, Difference, Least, Most, Left, Right, MultiplyAdd, Less, Unequal };
enum class Then : u8 { Nothing, Add, Least, Most };

/// Some bytes of an operand, and how they are extended.
struct Part {
  bool is_signed = false;
  u32 bits = 32;
  u32 index = 0;

  [[nodiscard]] i128 of(u32 word) const {
    const Bits field = low_bits(word >> (bits * index), bits);
    return is_signed ? i128(sign_extend(field, bits)) : i128(field);
  }
  [[nodiscard]] std::string type() const { return is_signed ? ".s32" : ".u32"; }
  [[nodiscard]] std::string selector() const {
    return bits == 32 ? "" : (bits == 8 ? ".b" : ".h") + std::to_string(index);
  }
};

struct Video {
  Does does;
  Part result, a, b;
  bool saturates = false;
  /// The sign of a result that is not saturated is open, so only a sum may follow it.
  Then then = Then::Nothing;

  [[nodiscard]] constexpr bool has_third() const {
    return does == Does::MultiplyAdd || then != Then::Nothing || result.bits != 32;
  }
};

i128 first_step(Does does, i128 a, i128 b, i128 c) {
  switch (does) {
    case Does::Add: return a + b;
    case Does::Subtract: return a - b;
    case Does::Difference: return a < b ? b - a : a - b;
    case Does::Least: return std::min(a, b);
    case Does::Most: return std::max(a, b);
    case Does::Left: return a << (b & 31);
    case Does::Right: return a >> std::min<i128>(b, 32);
    case Does::MultiplyAdd: return (a * b) + c;
    case Does::Less: return a < b ? 1 : 0;
    case Does::Unequal: return a != b ? 1 : 0;
  }
  return 0;
}

u32 evaluate(const Video& v, u32 a, u32 b, u32 c) {
  const i128 third = Part{v.result.is_signed}.of(c);
  i128 value = first_step(v.does, v.a.of(a), v.b.of(b), third);
  const i128 least = v.result.is_signed ? -(i128{1} << (v.result.bits - 1)) : 0;
  if (v.saturates) value = std::clamp(value, least, least + (i128{1} << v.result.bits) - 1);
  if (v.then == Then::Add) value += third;
  if (v.then == Then::Least) value = std::min(value, third);
  if (v.then == Then::Most) value = std::max(value, third);
  const u32 at = v.result.bits * v.result.index;
  const u32 mask = u32(low_bits(~Bits{0}, v.result.bits) << at);
  return (u32(value) << at & mask) | (c & ~mask);
}

Operation spelled(const Video& v, const Meaning& eval) {
  constexpr std::array stems{"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vmad", "vset", "vset"};
  constexpr std::array modes{"", "", "", "", "", ".wrap", ".clamp", "", ".lt", ".ne"};
  constexpr std::array thens{"", ".add", ".min", ".max"};
  const std::string stem = stems.at(static_cast<size_t>(v.does));
  const std::string opcode = stem + (stem == "vset" ? "" : v.result.type()) + v.a.type() + v.b.type() +
                             (v.saturates ? ".sat" : "") + modes.at(static_cast<size_t>(v.does)) +
                             thens.at(static_cast<size_t>(v.then));
  return {.name = ptx_row_name(opcode + v.result.selector() + v.a.selector() + v.b.selector()),
          .ptx = opcode + " %0" + v.result.selector() + ", %1" + v.a.selector() + ", %2" + v.b.selector() +
                 (v.has_third() ? ", %3;" : ";"),
          .feature = Feature::InlinePtx,
          .family = v.does <= Does::Most ? "video" : "video_" + stem.substr(1),
          .eval = eval};
}

template <Video V>
Operation video() {
  if constexpr (V.has_third()) {
    return spelled(V, [](u32 a, u32 b, u32 c) { return evaluate(V, a, b, c); });
  } else {
    return spelled(V, [](u32 a, u32 b) { return evaluate(V, a, b, 0); });
  }
}

constexpr Part kSigned{true};
constexpr Part kUnsigned{false};
constexpr Part byte_of(Part whole, u32 index) { return {whole.is_signed, 8, index}; }
constexpr Part half_of(Part whole, u32 index) { return {whole.is_signed, 16, index}; }

template <Does D>
void add_two_operands(Rows& rows) {
  constexpr Part s = kSigned;
  constexpr Part u = kUnsigned;
  constexpr u32 n = static_cast<u32>(D);
  append(rows, {
                   video<Video{D, s, byte_of(s, n % 4), half_of(u, 1)}>(),
                   video<Video{D, u, u, byte_of(u, 3 - (n % 4)), false, Then::Add}>(),
                   video<Video{D, s, s, s, true}>(),
                   video<Video{D, u, s, half_of(s, n % 2), true}>(),
                   video<Video{D, s, half_of(s, 1), half_of(s, 0), true, n % 2 == 0 ? Then::Least : Then::Most}>(),
               });
}

}  // namespace

void add_video_rows(Rows& rows) {
  using enum Does;
  constexpr Part s = kSigned;
  constexpr Part u = kUnsigned;
  add_two_operands<Add>(rows);
  add_two_operands<Subtract>(rows);
  add_two_operands<Difference>(rows);
  add_two_operands<Least>(rows);
  add_two_operands<Most>(rows);
  append(rows, {
                   video<Video{Left, u, u, u, false, Then::Add}>(),
                   video<Video{Left, s, byte_of(s, 2), byte_of(u, 1)}>(),
                   video<Video{Left, half_of(u, 1), half_of(u, 0), u}>(),
                   video<Video{Right, u, u, u, false, Then::Add}>(),
                   video<Video{Right, s, half_of(s, 1), byte_of(u, 0)}>(),
                   video<Video{MultiplyAdd, u, byte_of(u, 1), half_of(u, 1)}>(),
                   video<Video{MultiplyAdd, s, half_of(s, 0), byte_of(u, 3)}>(),
                   video<Video{MultiplyAdd, s, half_of(s, 1), half_of(s, 0), true}>(),
                   video<Video{Less, u, s, u}>(),
                   video<Video{Less, u, byte_of(s, 3), half_of(s, 0), false, Then::Add}>(),
                   video<Video{Unequal, byte_of(u, 2), byte_of(u, 0), byte_of(s, 1)}>(),
                   video<Video{Unequal, u, half_of(u, 1), s, false, Then::Add}>(),
               });
}

}  // namespace warpsmith
