// Addresses, and what threads do with memory together.
#include <algorithm>

#include "generator/core/text.hpp"
#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

/// Gives the window its first bytes, and for the kernel stores its last ones.
void fill_window(Maker& m, std::string_view space, const std::string& base) {
  // Global memory starts as zeros.
  for (u32 at = 0; at < (space == "global" ? kWindow / 2 : kWindow); at += 16) {
    std::array<std::string, 4> words;
    for (std::string& word : words) word = read_register(m, Pool::B32);
    m.f.prologue += fmt::format("st.{}.v4.b32 [{}+{}], {{{}, {}, {}, {}}};", space, base, at, words[0], words[1],
                                words[2], words[3]);
  }
  for (u32 i = 0; m.f.kernel && space != "global" && i < 2; ++i) {
    m.f.epilogue += fmt::format("ld.{}.b64 %l0, [{}+{}];", space, base, 8 * m.random.below(i == 0 ? 2 : kWindow / 8));
    store_output(m, Pool::B64, "%l0");
  }
}

std::string_view space_in(const std::string& word) {
  for (const std::string_view space : {"local", "shared", "global", "const", "param"}) {
    if (contains(word, space)) return space;
  }
  return "";
}

/// That of one of `count` elements after `offset`, in one of the ways in which compilers work it out.
std::string computed_address(Maker& m, const std::string& base, u32 bytes, u32 count, u32 offset) {
  Random& random = m.random;
  const std::string value = source(m, Pool::B32);
  switch (random.weighted({6, 1, 1})) {
    case 0: m.emit("and.b32 %s0, {}, {};", value, count - 1); break;
    case 1: m.emit("min.u32 %s0, {}, {};", value, count - 1); break;
    default: m.emit("selp.u32 %s0, {}, 0, {};", count - 1, read_register(m, Pool::Pred));
  }
  // The index is off by this much, and the constant makes up for it.
  const int bias = random.percent(40) ? random.one_of({-64, -3, -1, 1, 5, 4096}) : 0;
  if (bias != 0) m.emit("add.s32 %s0, %s0, {};", bias);
  const char sign = bias < 0 ? 's' : random.one_of({'u', 's'});
  const int shift = std::countr_zero(bytes);
  switch (random.weighted({3, 1, 1})) {
    case 0: m.emit("mad.wide.{}32 %l1, %s0, {}, {};", sign, bytes, base); break;
    case 1: m.emit("cvt.{0}64.{0}32 %l1, %s0; shl.b64 %l1, %l1, {1}; add.u64 %l1, {2}, %l1;", sign, shift, base); break;
    default: m.emit("shl.b32 %s0, %s0, {1}; cvt.{0}64.{0}32 %l1, %s0; add.u64 %l1, %l1, {2};", sign, shift, base);
  }
  return fmt::format("[%l1+{}]", static_cast<int>(offset) - (bias * static_cast<int>(bytes)));
}

/// An offset in a window: a constant, a loop's counter, or a value that is masked.
std::string indexed(Maker& m, const std::string& base, u32 bytes, u32 size) {
  Random& random = m.random;
  const u32 half = std::max(size / 2, bytes);
  // Accesses overlap more often in a small part of the window.
  const u32 offset = bytes * random.below(random.one_of({16U, half}) / bytes);
  const std::optional<u32> counter = m.f.open.empty() ? std::nullopt : random.pick(m.f.open).counter;
  if (counter && bytes <= 4 && random.percent(60)) {
    m.emit("mad.wide.u32 %l1, %i{}, {}, {};", *counter, bytes, base);
  } else if (random.percent(25)) {
    return computed_address(m, base, bytes, half / bytes, offset);
  } else {
    return fmt::format("[{}+{}]", base, offset + (random.percent(15) ? size - half : 0));
  }
  return fmt::format("[%l1+{}]", offset);
}

}  // namespace

std::string window(Maker& m, std::string_view space) {
  if (space.empty()) {
    if (m.f.has_pointer) return "%any0";
    const size_t which = m.random.below(3);
    const std::string_view own = std::array{"local", "shared", "global"}.at(which);
    const std::string base = window(m, own);
    std::string name = fmt::format("%any{}", which);
    m.prepare(name, fmt::format("cvta.{}.u64 {}, {};", own, name, base));
    return name;
  }
  std::string name = fmt::format("%{}", space);
  if (m.f.prepared.contains(name)) return name;
  if (space == "local") m.prepare(name, "mov.u64 %local, own;");
  if (space == "shared")
    m.prepare(name,
              fmt::format("mov.u64 %shared, k_windows; mov.u32 %s0, %tid.x; mad.wide.u32 %shared, %s0, {}, %shared;",
                          kWindow));
  if (space == "global")
    m.prepare(name, fmt::format("ld.param.u64 %global, [mem]; mad.wide.u32 %global, %t, {}, %global;", kWindow));
  fill_window(m, space, name);
  return name;
}

std::string address_for(Maker& m, const Form& form, u32 bytes) {
  Random& random = m.random;
  const std::string_view space = space_in(form.word);
  if (form.word.starts_with("ldu")) {
    m.emit("ld.param.u64 %l1, [in];");
    return fmt::format("[%l1+{}]", input_row(m, Pool::B64) + (bytes * random.below(4)));
  }
  if (contains(form.word, ".nc")) {
    if (bytes > kStride) m.emit("and.b32 %s0, %t, 1; mad.wide.s32 %l1, %s0, -{}, %src;", kStride);
    return fmt::format("[{}+{}]", bytes > kStride ? "%l1" : "%src",
                       input_row(m, Pool::B64) + (bytes * random.below(kSpread / 2)));
  }
  if (space == "const" || space == "param") {
    const char* name = space == "const" ? "k_table" : "n";
    if (random.percent(60)) return fmt::format("[{}+{}]", name, bytes * random.below(kUniformBytes / bytes));
    m.emit("mov.u64 %l0, {};", name);
    return indexed(m, "%l0", bytes, kUniformBytes);
  }
  if (!space.empty()) {
    const std::string base = window(m, space);
    if (space == "local" && random.percent(20))
      return fmt::format("[own+{}]", bytes * random.below(kWindow / 2 / bytes));
    if (space != "shared" || random.percent(60)) return indexed(m, base, bytes, kWindow);
    m.prepare("%near", "cvt.u32.u64 %near, %shared;");
    return fmt::format("[%near+{}]", bytes * random.below(kWindow / 2 / bytes));
  }
  // Atomics and ordered accesses do not work in local memory.
  const bool plain = form.theme == Theme::Memory && !contains(form.word, ".volatile") && !contains(form.word, ".cta") &&
                     !contains(form.word, ".gpu") && !contains(form.word, ".sys");
  auto generic = [&] {
    std::string name = window(m, "");
    while (!plain && name == "%any0") name = window(m, "");
    return name;
  };
  const std::string one = generic();
  if (m.f.has_pointer || random.percent(70)) return indexed(m, one, bytes, kWindow);
  const std::string other = generic();
  m.emit("selp.b64 %l0, {}, {}, {};", one, other, read_register(m, Pool::Pred));
  if (random.percent(30))
    m.emit("isspacep.{} {}, %l0;", random.one_of({"local", "shared", "global"}), write_register(m, Pool::Pred));
  return indexed(m, "%l0", bytes, kWindow);
}

void add_exchange(Maker& m) {
  window(m, "shared");
  const u32 distance = m.random.between(1, m.policy.shape.block[0] - 1);
  const char* barrier = distance < kWarpSize && m.random.percent(30) ? "bar.warp.sync -1;" : "bar.sync 0;";
  m.emit("mov.u32 %s0, %tid.x; xor.b32 %s0, %s0, {}; mov.u64 %l0, k_windows; mad.wide.u32 %l0, %s0, {}, %l0; {}",
         distance, kWindow, barrier);
  const std::string start = guard(m);
  const u32 offset = 4 * m.random.below(8);
  m.emit("{}ld.shared.b32 {}, [%l0+{}]; {}", start, write_register(m, Pool::B32), offset, barrier);
}

void add_contended_atomic(Maker& m) {
  // Each cell has one kind of update, whose order does not matter.
  constexpr std::array narrow{"add.u32", "add.s32", "min.s32", "min.u32", "max.s32",
                              "max.u32", "and.b32", "or.b32",  "xor.b32"};
  constexpr std::array wide{"add.u64", "min.s64", "min.u64", "max.s64", "max.u64", "and.b64", "or.b64", "xor.b64"};
  const auto half = static_cast<u32>(m.cell_updates.size() / 2);
  const u32 cell = m.random.below(m.has(Pool::B64) ? 2 * half : half);
  const Pool pool = cell < half ? Pool::B32 : Pool::B64;
  std::string_view& update = m.cell_updates.at(cell);
  if (update.empty()) update = cell < half ? m.random.pick(narrow) : m.random.pick(wide);
  const bool shared = !m.policy.may_exit && m.random.percent(50);
  if (shared) {
    const std::string place = fmt::format("[k_cells+{}]", 8 * cell);
    if (!m.f.prepared.contains(place)) {
      m.f.epilogue += fmt::format("bar.sync 0; ld.shared.b64 %l0, {};", place);
      store_output(m, Pool::B64, "%l0");
    }
    m.prepare(place,
              fmt::format("mov.u32 %s0, %tid.x; setp.eq.u32 %q, %s0, 0; @%q st.shared.b64 {}, 5; bar.sync 0;", place));
  }
  const std::string start = guard(m);
  const std::string value = source(m, pool);
  m.emit("{}", shared ? "mov.u64 %l1, k_cells;" : "ld.param.u64 %l1, [cells];");
  const bool generic = m.random.percent(25);
  if (generic && shared) m.emit("cvta.shared.u64 %l1, %l1;");
  // What an atomic returns here depends on the order of the threads, so nothing takes it.
  const bool returns = m.random.percent(40);
  m.emit("{}{}{}.{} {}[%l1+{}], {};", start, returns ? "atom" : "red", generic ? "" : (shared ? ".shared" : ".global"),
         update, returns ? (pool == Pool::B32 ? "%s0, " : "%l0, ") : "", 8 * cell, value);
}

void add_async_copy(Maker& m) {
  const u32 bytes = m.random.one_of({4, 8, 16});
  const std::string to = window(m, "shared");
  const std::string from = window(m, "global");
  const std::string start = guard(m);
  std::string partial;
  if (m.random.percent(40))
    partial = ", " + (m.random.percent(50) ? read_register(m, Pool::Pred) : std::to_string(m.random.below(bytes + 1)));
  const u32 place = bytes * m.random.below(32 / bytes);
  const char* cache = bytes == 16 && m.random.percent(50) ? "cg" : "ca";
  m.emit("{}cp.async.{}.shared.global [{}+{}], [{}+{}], {}{};", start, cache, to, place, from,
         bytes * m.random.below(32 / bytes), bytes, partial);
  const bool grouped = m.random.percent(60);
  if (grouped) m.emit("cp.async.commit_group;");
  for (u32 i = m.random.below(4); i > 0; --i) add_instruction(m, true);
  m.emit("cp.async.{};", grouped ? "wait_group 0" : "wait_all");
  m.emit("ld.shared.b32 {}, [{}+{}];", write_register(m, Pool::B32), to, place);
}

void add_mbarrier(Maker& m) {
  const u32 count = m.random.between(1, 2);
  m.emit(
      "mov.u32 %s0, %tid.x; mov.u64 %l1, k_barriers; mad.wide.u32 %l1, %s0, 8, %l1; mbarrier.init.shared.b64 [%l1], "
      "{};",
      count);
  m.emit("mbarrier.arrive.shared.b64 %l0, [%l1];");
  for (u32 i = m.random.below(3); i > 0; --i) add_instruction(m, true);
  if (count == 2) m.emit("@{} mbarrier.arrive.shared.b64 _, [%l1];", read_register(m, Pool::Pred));
  const bool parity = m.random.percent(50);
  const char* wait = count == 1 && m.random.percent(50) ? "try" : "test";
  m.emit("mbarrier.{}_wait{}.shared.b64 {}, [%l1], {};", wait, parity ? ".parity" : "", write_register(m, Pool::Pred),
         parity ? "0" : "%l0");
  m.emit("mbarrier.inval.shared.b64 [%l1];");
}

}  // namespace warpsmith::ptx
