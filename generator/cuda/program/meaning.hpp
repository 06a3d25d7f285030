// What an operation computes, as a C++ lambda whose signature also gives the types of its operands.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith {

inline constexpr size_t kMaxOperands = 16;
/// A value takes one slot, and an array one for each element.
inline constexpr size_t kMaxSlots = 32;
using Operands = std::array<Bits, kMaxSlots>;

/// Where an array must lie.
enum class Region : u8 {
  Anywhere,
  Common,  ///< In a buffer or in shared memory. Inline PTX gets a generic address.
  Global,
  ReadOnly,  ///< In an input.
  Shared,
  Remote,  ///< The same place in the shared memory of the cluster's block that the last operand names.
};

/// How an operation gets an operand. For an array, the program gives a pointer to its first element.
struct Passing {
  /// Of a Source or Target the meaning gets only the address: the operation's `sync` says what happens there.
  enum class Mode : u8 { Value, Read, Write, Update, Source, Target };
  Mode mode = Mode::Value;
  u32 slots = 1;
  bool by_address = false;  ///< Inline PTX gets the array's address. Otherwise it gets a register for each element.
  Region region = Region::Anywhere;
  u32 alignment = 0;  ///< In bytes, where that is more than an element needs.
  u32 lanes = 32;     ///< Only so many lanes of a warp write theirs.
  /// All threads name one array, and a lane's elements are every 32nd from its own number on.
  bool spread = false;
  /// The operation is exact only on words with the bits of `set`, and none beyond those and `free`.
  u32 set = 0;
  u32 free = ~0U;

  [[nodiscard]] constexpr bool is_array() const { return mode != Mode::Value; }
  [[nodiscard]] constexpr bool is_const() const { return mode == Mode::Read || mode == Mode::Source; }
  [[nodiscard]] constexpr bool is_shared() const { return region == Region::Shared || region == Region::Remote; }
  [[nodiscard]] constexpr bool does(Mode wanted) const {
    return mode == wanted || (mode == Mode::Update && (wanted == Mode::Read || wanted == Mode::Write));
  }
};

/// A lambda's parameter for an array that the operation reads. All reads come before any write.
template <class T, u32 N, bool ByAddress = false>
struct In {
  using Element = T;
  static constexpr Passing kPassing{Passing::Mode::Read, N, ByAddress};
  const Bits* slots;

  T operator[](size_t i) const { return from_bits<T>(slots[i]); }
};

/// The same for an array of further results. The lambda sets every element.
template <class T, u32 N, bool ByAddress = false>
struct Out {
  using Element = T;
  static constexpr Passing kPassing{Passing::Mode::Write, N, ByAddress};
  Bits* slots;

  void set(size_t i, T value) const { slots[i] = to_bits(value); }
};

/// The same for memory that it reads and then writes.
template <class T, u32 N>
struct Updated {
  using Element = T;
  static constexpr Passing kPassing{Passing::Mode::Update, N, true};
  In<T, N> before;
  Out<T, N> after;
};

template <class T, u32 N>
using Loaded = In<T, N, true>;
template <class T, u32 N>
using Stored = Out<T, N, true>;

/// A function on bits, made from a lambda on C++ values.
class Meaning {
 public:
  Meaning() = default;
  template <class Lambda>
  Meaning(Lambda /*stateless*/) {  // NOLINT(google-explicit-constructor): rows assign lambdas.
    adopt<Lambda>(&Lambda::operator());
  }

  /// For a lambda with no Out.
  Bits operator()(const Operands& operands) const { return call_(operands.data(), nullptr); }
  /// Each Out goes to its own slots of `results`.
  Bits operator()(const Operands& operands, Operands& results) const { return call_(operands.data(), results.data()); }
  explicit operator bool() const { return call_ != nullptr; }

  Scalar result = Scalar::Void;
  std::vector<Scalar> params;
  std::vector<Passing> passing;  ///< Empty if all are values.

 private:
  template <class A>
  struct Parameter {
    using Element = A;
    static constexpr Passing kPassing{};
  };
  template <class A>
    requires(A::kPassing.is_array())
  struct Parameter<A> : A {};

  template <class A>
  static A argument(const Bits* operands, Bits* results, size_t slot) {
    constexpr Passing::Mode mode = Parameter<A>::kPassing.mode;
    if constexpr (mode == Passing::Mode::Value) {
      return from_bits<A>(operands[slot]);
    } else if constexpr (mode == Passing::Mode::Read) {
      return {operands + slot};
    } else if constexpr (mode == Passing::Mode::Update) {
      return {{operands + slot}, {results + slot}};
    } else {
      return {results + slot};
    }
  }

  template <class Lambda, class R, class... A>
  void adopt(R (Lambda::* /*signature*/)(A...) const) {
    static constexpr auto kFirstSlots = [] {
      std::array<size_t, sizeof...(A) + 1> first{0, Parameter<A>::kPassing.slots...};
      for (size_t i = 1; i < first.size(); ++i) first[i] += first[i - 1];
      return first;
    }();
    static_assert(sizeof...(A) <= kMaxOperands && kFirstSlots.back() <= kMaxSlots);
    result = scalar_of<R>();
    params = {scalar_of<typename Parameter<A>::Element>()...};
    if constexpr ((Parameter<A>::kPassing.is_array() || ...)) passing = {Parameter<A>::kPassing...};
    call_ = [](const Bits* operands, Bits* results) {
      return [&]<size_t... I>(std::index_sequence<I...>) {
        if constexpr (std::is_void_v<R>) {
          Lambda{}(argument<A>(operands, results, kFirstSlots[I])...);
          return Bits{0};
        } else {
          return to_bits<R>(Lambda{}(argument<A>(operands, results, kFirstSlots[I])...));
        }
      }(std::index_sequence_for<A...>{});
    };
  }

  Bits (*call_)(const Bits*, Bits*) = nullptr;
};

}  // namespace warpsmith
