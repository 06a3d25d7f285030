// Loads, stores, atomics and prefetches with what the ISA has to steer caches, and vectors of up to 32 bytes.
#include "generator/cuda/program/operations/accesses.hpp"
#include "generator/cuda/program/operations/hints.hpp"

namespace warpsmith {
namespace {

constexpr size_t kFirstTurn = 4;

template <u32 N>
void add_vector(Rows& rows) {
  auto row = [](const std::string& name, const Hintable& instruction) {
    return Operation{.name = name + "_v" + std::to_string(N),
                     .ptx = instruction.plain(),
                     .feature = Feature::CacheControl,
                     .family = name.substr(0, 2),
                     .arch = N == 8 ? 100 : 0,
                     .toolkit = N == 8 ? 1209 : 0};
  };
  auto hint = [&](const Operation& plain, const Hintable& instruction, const char* family,
                  std::initializer_list<const char*> qualifiers) {
    for (const char* qualifier : qualifiers) rows.push_back(with_qualifier(plain, instruction, qualifier, family));
  };
  for (const bool coherent : {true, false}) {
    const Hintable ld{coherent ? "ld.global" : "ld.global.nc", vector_type(N), load_operands(N), registers(N, 1)};
    const Operation load = load_of<N>(row(coherent ? "ld" : "ld_nc", ld), coherent ? Region::Global : Region::ReadOnly);
    append(rows, {load, with_policy(load, ld, rows.size() + kFirstTurn)});
    hint(load, ld, "evict",
         {coherent ? "L1::evict_last" : "L1::evict_first", coherent ? "L1::evict_unchanged" : "L1::no_allocate"});
    hint(load, ld, "prefetch", {coherent ? "L2::64B" : (N % 4 == 0 ? "L2::256B" : "L2::128B")});
    if (coherent) hint(load, ld, "cache", {N == 1 ? "ca" : "lu", "cg", N == 2 ? "cs" : "cv"});
    if (coherent && N == 8) hint(load, ld, "evict", {"L2::evict_first"});
  }
  const Hintable st{"st.global", vector_type(N), store_operands(N), "%0"};
  const Operation store = store_of<N>(row("st", st), Region::Global);
  append(rows, {store, with_policy(store, st, rows.size() + kFirstTurn)});
  hint(store, st, "evict", {N == 1 ? "L1::evict_normal" : "L1::evict_first", "L1::no_allocate"});
  hint(store, st, "cache", {N == 1 ? "wb" : "wt", N == 2 ? "cg" : "cs"});
  if (N == 1 || N == 8) return;
  append(rows, {load_of<N>(row("ld_shared", {"ld.shared", vector_type(N), load_operands(N), ""}), Region::Shared),
                store_of<N>(row("st_shared", {"st.shared", vector_type(N), store_operands(N), ""}), Region::Shared)});
}

/// On a word that no other thread touches.
void add_own_atomic(Rows& rows, const std::string& stem, const std::string& name, const std::string& type,
                    const Meaning& eval) {
  const bool returns = eval.result != Scalar::Void;
  const Hintable instruction{stem + ".global." + name, type, returns ? "%0, [%1], %2" : "[%0], %1",
                             returns ? "%1" : "%0"};
  const Operation row = placed({.name = stem + "_global_" + name,
                                .ptx = instruction.plain(),
                                .feature = Feature::CacheControl,
                                .family = "atom_global",
                                .eval = eval,
                                .effect = Effect::Memory},
                               Region::Global);
  append(rows, {row, with_policy(row, instruction, rows.size() + kFirstTurn)});
}

void add_prefetch(Rows& rows, const std::string& name, const std::string& ptx, u32 arch) {
  rows.push_back(placed({.name = name,
                         .ptx = ptx,
                         .feature = Feature::CacheControl,
                         .family = "prefetch",
                         .arch = arch,
                         .toolkit = arch == 90 ? 1200U : 0,
                         .eval = [](Loaded<u32, 4>) {},
                         .effect = Effect::Memory},
                        Region::ReadOnly));
}

}  // namespace

void add_cache_rows(Rows& rows) {
  add_vector<1>(rows);
  add_vector<2>(rows);
  add_vector<4>(rows);
  add_vector<8>(rows);
  using Cell = Updated<u32, 1>;
  // clang-format off
  add_own_atomic(rows, "atom", "add", ".u32", [](Cell c, u32 b) { c.after.set(0, c.before[0] + b); return c.before[0]; });
  add_own_atomic(rows, "atom", "exch", ".b32", [](Cell c, u32 b) { c.after.set(0, b); return c.before[0]; });
  add_own_atomic(rows, "atom", "min", ".s32", [](Cell c, i32 b) { c.after.set(0, u32(std::min(i32(c.before[0]), b))); return c.before[0]; });
  add_own_atomic(rows, "red", "add", ".u32", [](Cell c, u32 b) { c.after.set(0, c.before[0] + b); });
  add_own_atomic(rows, "red", "xor", ".b32", [](Cell c, u32 b) { c.after.set(0, c.before[0] ^ b); });
  // clang-format on
  add_prefetch(rows, "prefetch_l1", "prefetch.global.L1 [%0];", 0);
  add_prefetch(rows, "prefetch_l2", "prefetch.global.L2::evict_last [%0];", 80);
  add_prefetch(rows, "prefetch_bulk", "cp.async.bulk.prefetch.L2.global [%0], 16;", 90);
}

}  // namespace warpsmith
