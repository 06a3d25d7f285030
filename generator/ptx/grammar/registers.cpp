// Registers get their first value when they are first named.
#include <algorithm>

#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

/// The parameter `n` has two values of each of these.
u32 uniform_offset(Pool pool, Random& random) {
  const u32 kind = pool == Pool::F64 ? 3 : (pool == Pool::F32 ? 2 : (pool >= Pool::F16 ? 1 : 0));
  const u32 bytes = std::max(info(pool).bytes, 2U);
  return (16 * kind) + (bytes * random.below(16 / bytes));
}

/// PTX that sets the register.
std::string first_value(Maker& m, Pool pool, const std::string& name) {
  Random& random = m.random;
  const std::string type = pool == Pool::F32 ? "f32" : (pool == Pool::F64 ? "f64" : bit_type(info(pool).bytes));
  if (pool == Pool::Approximate) return fmt::format("mov.f32 {}, 0f00000000;", name);
  if (pool == Pool::Pred) {
    const std::string value = first_value(m, Pool::B32, "%s0");
    return fmt::format("{} setp.lt.s32 {}, %s0, {};", value, name, random.one_of({1, 2, 5, 17}));
  }
  size_t origin = random.weighted(m.policy.origins);
  if (!m.f.kernel && origin < 2) origin = random.between(2, 3);
  if (origin == 0) {
    const u32 row = input_row(m, pool);
    const u32 bytes = info(pool).bytes;
    return fmt::format("ld.global.{} {}, [%src+{}];", type, name,
                       row + (bytes * random.below(kSpread * kStride / bytes)));
  }
  if (origin == 1) return fmt::format("ld.param.{} {}, [n+{}];", type, name, uniform_offset(pool, random));
  if (origin == 2 || pool >= Pool::F16)
    return fmt::format("mov.{} {}, {};", type, name, literal_of(pool, value_for(pool, random)));
  const char* special = random.one_of({"%tid.x", "%tid.x", "%laneid", "%ctaid.x", "%ntid.x", "%lanemask_lt"});
  if (pool == Pool::B32) return fmt::format("mov.u32 {}, {};", name, special);
  return fmt::format("mov.u32 %s0, {}; cvt.{}.u32 {}, %s0;", special,
                     is_integer(pool) ? "u" + type.substr(1) : "rn." + type, name);
}

std::string use_register(Maker& m, Pool pool, u32 number) {
  const auto p = static_cast<size_t>(pool);
  std::vector<bool>& used = m.f.used.at(p);
  used.resize(m.policy.registers.at(p));
  while (m.only_used_registers && !used[number]) number = (number + 1) % static_cast<u32>(used.size());
  std::string name = fmt::format("{}{}", info(pool).prefix, number);
  if (!used[number]) m.f.prologue += first_value(m, pool, name);
  used[number] = true;
  return name;
}

}  // namespace

bool Maker::converged() const { return f.kernel && !f.has_exited && std::ranges::none_of(f.open, &Region::divergent); }

u32 input_row(Maker& m, Pool pool) {
  // Pairs and single halves share a row, as all integers do.
  if (pool == Pool::F16 || pool == Pool::BF16) pool = pool == Pool::F16 ? Pool::F16x2 : Pool::BF16x2;
  if (is_integer(pool)) pool = Pool::B64;
  const auto row = static_cast<u32>(std::ranges::find(m.input_rows, pool) - m.input_rows.begin());
  if (row == m.input_rows.size()) m.input_rows.push_back(pool);
  return row * kStride * (m.policy.shape.threads() + kSpread);
}

// A result that is overwritten before it is read tests nothing. So both of these draw again to avoid that.
std::string read_register(Maker& m, Pool pool) {
  const auto p = static_cast<size_t>(pool);
  std::vector<Value>& values = m.f.values.at(p);
  values.resize(m.policy.registers.at(p));
  u32 number = m.random.percent(m.policy.newest) ? m.f.newest.at(p) : m.random.below(values.size());
  if (values[number] != Value::Unread && m.random.percent(50)) number = m.random.below(values.size());
  if (values[number] == Value::Unread) values[number] = Value::Read;
  return use_register(m, pool, number);
}

std::string write_register(Maker& m, Pool pool) {
  const auto p = static_cast<size_t>(pool);
  std::vector<Value>& values = m.f.values.at(p);
  values.resize(m.policy.registers.at(p));
  u32 number = m.random.below(values.size());
  for (u32 i = 0; i < 3 && values[number] == Value::Unread; ++i) number = m.random.below(values.size());
  values[m.f.newest.at(p) = number] = Value::Unread;
  return use_register(m, pool, number);
}

std::string source(Maker& m, Pool pool) {
  if (pool == Pool::B32 && !m.f.open.empty() && m.random.percent(12)) {
    if (const std::optional<u32> counter = m.random.pick(m.f.open).counter) return fmt::format("%i{}", *counter);
  }
  const bool constant = pool < Pool::F16 && m.random.percent(m.policy.constants / (pool == Pool::Pred ? 4 : 1));
  return constant ? literal_of(pool, value_for(pool, m.random)) : read_register(m, pool);
}

std::string guard(Maker& m) {
  if (!m.random.percent(m.policy.guards)) return "";
  const char* start = m.random.percent(35) ? "@!" : "@";
  return start + read_register(m, Pool::Pred) + " ";
}

std::string uniform_predicate(Maker& m) {
  const u32 number = m.random.below(3);
  std::string name = fmt::format("%u{}", number);
  m.prepare(name,
            fmt::format("ld.param.b32 %s0, [n+{}]; and.b32 %s0, %s0, 1; setp.ne.b32 {}, %s0, 0;", 4 * number, name));
  return name;
}

void store_output(Maker& m, Pool pool, const std::string& name) {
  const u32 offset = m.output_rows++ * kStride * m.policy.shape.threads();
  if (pool == Pool::Pred) {
    m.f.epilogue += fmt::format("selp.b32 %s0, 1, 0, {}; st.global.b32 [%dst+{}], %s0;", name, offset);
  } else if (pool == Pool::Approximate) {
    // The oracle knows error bounds only of doubles.
    m.f.epilogue += fmt::format("cvt.f64.f32 %l0, {}; st.global.f64 [%dst+{}], %l0;", name, offset);
  } else {
    m.f.epilogue += fmt::format("st.global.{} [%dst+{}], {};", bit_type(info(pool).bytes), offset, name);
  }
}

std::string declarations(const Maker& m) {
  std::string text;
  for (size_t p = 0; p < kPools.size(); ++p) {
    const bool typed =
        m.policy.typed_floats && (p == static_cast<size_t>(Pool::F32) || p == static_cast<size_t>(Pool::F64));
    std::string type = bit_type(kPools.at(p).bytes);
    if (typed) type[0] = 'f';
    text += fmt::format(".reg .{} {}<{}>;", type, kPools.at(p).prefix, m.f.used.at(p).size());
  }
  return text + fmt::format(".reg .pred %q, %u<3>; .reg .b32 %t, %s<4>, %i<{}>, %near;", m.f.counters) +
         ".reg .b64 %src, %dst, %l<2>, %local, %shared, %global, %any<3>;" +
         fmt::format(".local .align 16 .b8 own[{}];", kWindow);
}

}  // namespace warpsmith::ptx
