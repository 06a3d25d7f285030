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
  const char* special = random.percent(75)
                            ? random.one_of({"%tid.x", "%tid.x", "%laneid", "%ctaid.x", "%ntid.x"})
                            : random.one_of({"%lanemask_lt", "%lanemask_le", "%lanemask_eq", "%lanemask_gt",
                                             "%lanemask_ge", "%nctaid.x", "%tid.y", "%ntid.z"});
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

bool Maker::converged() const {
  return (f.kernel || f.cooperates) && !f.has_exited && std::ranges::none_of(f.open, &Region::divergent);
}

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

std::string rewrite_register(Maker& m, Pool pool, const std::string& name) {
  const auto p = static_cast<size_t>(pool);
  m.f.newest.at(p) = static_cast<u32>(std::stoul(name.substr(info(pool).prefix.size())));
  m.f.values.at(p).at(m.f.newest.at(p)) = Value::Unread;
  return name;
}

u64 draw_constant(Maker& m, Pool pool) {
  if (pool == Pool::Pred || !m.random.percent(m.policy.related)) return m.last_constant = value_for(pool, m.random);
  const u64 last = m.last_constant;
  const u32 bits = 8 * info(pool).bytes;
  const u64 power = u64{1} << (last % bits);
  const u64 next =
      is_integer(pool)
          ? m.random.one_of({last, last, -last, ~last, last + 1, last - 1, 2 * last, bits - last, power, power - 1})
          : m.random.one_of({last, last ^ (u64{1} << (bits - 1)), last + 1});
  return m.last_constant = static_cast<u64>(low_bits(next, bits));
}

std::string source(Maker& m, Pool pool) {
  if (!m.f.open.empty() && m.random.percent(15)) {
    const Region& region = m.random.pick(m.f.open);
    if (region.counter && pool == Pool::B32) return fmt::format("%i{}", *region.counter);
    if (!region.induction.empty() && pool == region.induction_pool) return region.induction;
  }
  if (pool < Pool::F16 && m.random.percent(m.policy.constants / (pool == Pool::Pred ? 4 : 1)))
    return literal_of(pool, draw_constant(m, pool));
  return pool != Pool::Pred && pool < Pool::F16 && m.random.percent(m.policy.bounded) ? bounded_register(m, pool)
                                                                                      : read_register(m, pool);
}

std::string guard(Maker& m) {
  if (!m.random.percent(m.policy.guards)) return "";
  const char* start = m.random.percent(35) ? "@!" : "@";
  return start + read_register(m, Pool::Pred) + " ";
}

std::string uniform_predicate(Maker& m) {
  Random& random = m.random;
  const u32 number = random.below(3);
  std::string name = fmt::format("%u{}", number);
  std::string text =
      fmt::format("ld.param.b32 %s0, [n+{}]; and.b32 %s0, %s0, 1; setp.ne.b32 {}, %s0, 0;", 4 * number, name);
  // ptxas has other instructions for conditions that it knows to be uniform.
  const bool wide = random.percent(50);
  const char* order = random.one_of({"eq", "ne", "lt", "le", "gt", "ge"});
  const char* combine = random.one_of({"and", "or", "or", "xor"});
  if (random.percent(50)) {
    text += fmt::format("ld.param.b{0} {1}0, [n]; ld.param.b{0} {1}1, [n+8]; setp.{2}.{3}.{4}{0} {5}, {1}0, {1}1, {5};",
                        wide ? 64 : 32, wide ? "%l" : "%s", order, combine, random.one_of({'u', 's'}), name);
  }
  m.prepare(name, text);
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
  return text +
         fmt::format(
             ".reg .pred %q, %u<3>; .reg .b32 %t, %s<4>, %i<{0}>, %near, %lanes, %depth;"
             ".reg .b16 %j16_<{0}>, %end16_<{0}>; .reg .b32 %j32_<{0}>, %end32_<{0}>; .reg .b64 %j64_<{0}>, "
             "%end64_<{0}>;",
             m.f.counters) +
         ".reg .b64 %src, %dst, %l<2>, %local, %shared, %global, %any<3>;" +
         fmt::format(".local .align 16 .b8 own[{}];", kWindow);
}

}  // namespace warpsmith::ptx
