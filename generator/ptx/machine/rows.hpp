// What the files of rows share: PTX's integer types, and handlers made from a meaning.
#pragma once

#include "generator/ptx/machine/table.hpp"
#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {

template <class T, char Letter>
struct Type {
  using Value = T;
  static std::string name() {
    return std::is_same_v<T, bool> ? ".pred" : std::string{'.', Letter} + std::to_string(8 * sizeof(T));
  }
};

template <class... T>
using Bit = std::tuple<Type<T, 'b'>...>;
template <class... T>
using Int = std::tuple<Type<T, std::is_signed_v<T> ? 's' : 'u'>...>;
/// For instructions that only move floats.
using FloatBits = std::tuple<Type<u32, 'f'>, Type<u64, 'f'>>;
using Predicate = std::tuple<Type<bool, 'p'>>;
using BitTypes = Bit<u16, u32, u64>;
using IntTypes = Int<u16, u32, u64, i16, i32, i64>;
using LongIntTypes = Int<u32, u64, i32, i64>;

template <class T>
inline constexpr u32 kBits = 8 * sizeof(T);

/// Calls `visit<Value>(name)` for each type of the lists.
template <class... Lists>
void each_type(const auto& visit) {
  auto list = [&]<class... T>(std::tuple<T...>) { (visit.template operator()<typename T::Value>(T::name()), ...); };
  (list(Lists{}), ...);
}

template <auto Call, class Meaning, class Result, class... Operand>
Row row_of(Result (Meaning::* /*call*/)(Operand...) const) {
  return {"d" + std::string(sizeof...(Operand), 'a'), [](Thread& t, const Instruction& i) {
            [&]<size_t... N>(std::index_sequence<N...>) {
              t.set(i.slots[0], (Meaning{}.*Call)(t.get<Operand>(i.slots[N + 1])...));
            }(std::index_sequence_for<Operand...>{});
          }};
}

/// A row whose operands and result are those of a lambda.
template <class Meaning>
void row(Table& table, const std::string& name, Meaning /*stateless*/) {
  table[name] = row_of<&Meaning::operator()>(&Meaning::operator());
}

/// The same for each type of the lists, from a lambda that is a template.
template <class... Lists, class Meaning>
void rows(Table& table, const std::string& name, Meaning /*stateless*/, const std::string& suffix = "") {
  each_type<Lists...>([&]<class T>(const std::string& type) {
    constexpr auto call = &Meaning::template operator()<T>;
    table[name + type + suffix] = row_of<call>(call);
  });
}

}  // namespace warpsmith::ptx
