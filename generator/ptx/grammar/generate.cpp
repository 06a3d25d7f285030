#include "generator/ptx/grammar/generate.hpp"

#include <fmt/ranges.h>

#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

/// Uniform values are tried once in each.
constexpr u32 kLaunches = 2;

std::string values_of(Pool pool, u32 bytes, Random& random) {
  std::string all;
  while (all.size() < bytes) {
    // Integers of every width lie side by side.
    const Pool own = pool == Pool::B64 ? random.one_of({Pool::B64, Pool::B32, Pool::B32, Pool::B16}) : pool;
    for (u32 at = 0; at < kStride; at += info(own).bytes) {
      const u64 value = value_for(own, random);
      all.append(reinterpret_cast<const char*>(&value), info(own).bytes);
    }
  }
  return all;
}

std::string uniform_values(Random& random) {
  std::string all;
  for (const Pool pool : {Pool::B64, Pool::F16x2, Pool::F32, Pool::F64})
    all += values_of(pool, kUniformBytes / 4, random);
  return all;
}

std::vector<warpsmith::Launch> launches_of(Maker& m) {
  const u32 threads = m.policy.shape.threads();
  std::string inputs;
  for (const Pool pool : m.input_rows) inputs += values_of(pool, kStride * (threads + kSpread), m.random);
  std::vector<warpsmith::Launch> launches(
      kLaunches,
      {.shape = m.policy.shape,
       .stack_bytes = m.needs_stack ? kStackBytes : 0,
       .arguments = {
           {"in", inputs},
           {.name = "out", .bytes = std::string(size_t{m.output_rows} * kStride * threads, kPoison), .unset = true},
           {"n", "", true},
           {"mem", std::string(size_t{kWindow} * threads, '\0')},
           {"cells", std::string(kWindow, '\1')}}});
  for (warpsmith::Launch& launch : launches) {
    launch.arguments[2].bytes = uniform_values(m.random);
    for (warpsmith::Argument& argument : launch.arguments) argument.element = "u32";
  }
  return launches;
}

/// A value that is both read and stored is compiled in another way than one that is only read.
void store_results(Maker& m, u32 percent_of_read) {
  for (size_t p = 0; p < kPools.size(); ++p) {
    for (size_t n = 0; n < m.f.values.at(p).size(); ++n) {
      const Value value = m.f.values.at(p)[n];
      // Code that turns out to be dead goes through passes of its own.
      if (value != Value::First &&
          m.random.percent(m.output_rows == 0 && value == Value::Unread
                               ? 100
                               : (value == Value::Unread ? m.policy.kept : percent_of_read * m.policy.kept / 100)))
        store_output(m, static_cast<Pool>(p), fmt::format("{}{}", kPools.at(p).prefix, n));
    }
  }
}

std::string tuning_of(const Policy& policy) {
  if (policy.bounds_block) return fmt::format(".maxntid {}, 1, 1", policy.shape.block[0]);
  return policy.most_registers == 0 ? "" : fmt::format(".maxnreg {}", policy.most_registers);
}

Program finish(Maker& m, const std::string& functions) {
  const Shape& shape = m.policy.shape;
  const std::string table = uniform_values(m.random);
  std::array<u64, kUniformBytes / 8> words{};
  table.copy(reinterpret_cast<char*>(words.data()), kUniformBytes);
  const std::string text = fmt::format(
      R"(.version 8.0
.target sm_90
.address_size 64
.const .align 16 .b64 k_table[{}] = {{{:#x}}};
.shared .align 16 .b8 k_windows[{}];
.shared .align 8 .b8 k_cells[{}];
.shared .align 8 .b8 k_barriers[{}];
{}
.visible .entry k(.param .u64 in, .param .u64 out, .param .align 16 .b8 n[{}], .param .u64 mem, .param .u64 cells) {} {{
{} mov.u32 %t, %tid.x; {}
ld.param.u64 %src, [in]; mad.wide.u32 %src, %t, {}, %src;
ld.param.u64 %dst, [out]; mad.wide.u32 %dst, %t, {}, %dst;
{}
//! {}
{}
//! {}
{} ret; }})",
      words.size(), fmt::join(words, ", "), kWindow * shape.block[0], kWindow, 8 * shape.block[0], functions,
      kUniformBytes, tuning_of(m.policy), declarations(m),
      shape.grid == 1 ? "" : fmt::format("mov.u32 %s0, %ctaid.x; mad.lo.u32 %t, %s0, {}, %t;", shape.block[0]), kStride,
      kStride, m.f.prologue, kTestNote, m.f.test, kOutputsNote, m.f.epilogue);
  Program program{parse(text), launches_of(m)};
  for (const auto& complete : m.completions) complete(program);
  tidy(program);
  if (!program.launches.empty() && !program.argument("n")) program.launches.resize(1);
  return program;
}

}  // namespace

Program generate(Random& random, const Profile& profile, const Platform& platform) {
  Maker m{random, platform, draw_policy(profile, platform, random)};
  std::string functions;
  for (u32 i = 0; i < m.policy.functions; ++i) functions += make_function(m);
  m.f = {};
  m.f.kernel = true;
  has_recent_instructions(platform) && random.percent(profile.pipelines) ? add_pipeline(m)
                                                                         : add_steps(m, m.policy.steps);
  store_results(m, m.policy.most_registers != 0 ? 100 : random.one_of({20, 50, 100}));
  return finish(m, functions);
}

Program probe_program(const Form& form, const Platform& platform, Random& random) {
  constexpr u32 kInstances = 4;
  Maker m{random, platform, {.origins = {1, 0, 0, 0}, .wider = 25, .shape = {.block = {4 * kWarpSize, 1, 1}}}};
  m.policy.registers.fill(999);
  m.f.kernel = true;
  for (u32 i = 0; i < kInstances; ++i) add_instruction(m, form);
  store_results(m, 100);
  return finish(m, "");
}

}  // namespace warpsmith::ptx
