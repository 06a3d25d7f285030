// What a warp or a block does together, through cooperative groups, CUB and `cuda::barrier`. The words are those of
// libraries.cpp, with $x, $y and $z for the shape of a block.
#include <map>

#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {
namespace {

/// The operation's name if whole warps run it, in a block that has no other; empty if not.
std::string_view of_whole_warp(const Node& node) {
  const Expr& e = *node.expr;
  const bool whole = e.op != nullptr && e.op->effect == Effect::Warp && e.op->aligned == 0 && !e.args.empty() &&
                     e.args[0].kind == ExprKind::Constant && e.args[0].value == ~0U &&
                     node.program.shape.block_threads() % kWarpSize == 0;
  return whole ? std::string_view(e.op->name) : "";
}

std::string_view of_block(const Node& node) {
  const Expr& e = *node.expr;
  return e.op != nullptr && e.op->effect == Effect::Block ? std::string_view(e.op->name) : "";
}

struct Reduction {
  std::string_view functor;  ///< In cooperative groups.
  std::string_view code;     ///< On `a` and `b`.
};

const std::map<std::string_view, Reduction>& reductions() {
  static const std::map<std::string_view, Reduction> table{{"reduce_add_sync", {"plus", "a.value + b.value"}},
                                                           {"reduce_and_sync", {"bit_and", "a.value & b.value"}},
                                                           {"reduce_or_sync", {"bit_or", "a.value | b.value"}},
                                                           {"reduce_xor_sync", {"bit_xor", "a.value ^ b.value"}},
                                                           {"reduce_min_sync", {"less", "min(a.value, b.value)"}},
                                                           {"reduce_max_sync", {"greater", "max(a.value, b.value)"}}};
  return table;
}

constexpr const char* kTile = R"(namespace cg = cooperative_groups;
template <unsigned Size>
static __device__ auto tile() {
  return cg::tiled_partition<Size>(cg::this_thread_block());
}
)";

Fit tile_shuffle(const Expr& e, std::string_view name) {
  if (e.args.size() == 4 && e.args[3].kind != ExprKind::Constant) return std::nullopt;
  const u32 size = e.args.size() == 4 ? static_cast<u32>(e.args[3].value) : kWarpSize;
  // With a greater distance, `xor` would read from another tile.
  const bool stays = size == kWarpSize || (e.args[2].kind == ExprKind::Constant && e.args[2].value < size);
  if (!stays || !std::has_single_bit(size) || size > kWarpSize) return std::nullopt;
  name.remove_suffix(std::string_view("_sync").size());
  return Form{fmt::format("tile<{}>().{}(static_cast<$R>($1), $2)", size, name), kTile};
}

Fit group_tile(const Node& node) {
  static const std::map<std::string_view, const char*> calls{
      {"ballot_sync", "tile<32>().ballot($1)"},
      {"any_sync", "(tile<32>().any($1) != 0)"},
      {"all_sync", "(tile<32>().all($1) != 0)"},
      {"match_any_sync", "tile<32>().match_any(static_cast<$U>($1))"},
      {"syncwarp", "tile<32>().sync()"}};
  if (of_block(node) == "syncthreads") return Form{"cooperative_groups::this_thread_block().sync()"};
  const std::string_view name = of_whole_warp(node);
  if (name.starts_with("shfl_")) return tile_shuffle(*node.expr, name);
  return calls.contains(name) ? Fit({calls.at(name), kTile}) : std::nullopt;
}

Fit group_algorithm(const Node& node) {
  const std::string_view name = of_whole_warp(node);
  if (name == "warp_scan") return Form{"cg::inclusive_scan(tile<32>(), static_cast<$R>($1))", kTile};
  if (!reductions().contains(name)) return std::nullopt;
  return Form{fmt::format("cg::reduce(tile<32>(), static_cast<$R>($1), cg::{}<$R>())", reductions().at(name).functor),
              kTile};
}

Fit group_partition(const Node& node) {
  const std::string_view name = of_whole_warp(node);
  const bool binary = name == "ballot_sync";
  if (!binary && (name != "match_any_sync" || node.expr->args[1].type != Scalar::U32)) return std::nullopt;
  return Form{"$id($1)", fmt::format(R"(static __device__ unsigned $id($U label) {{
  namespace cg = cooperative_groups;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  unsigned lanes = cg::reduce(cg::{}_partition(warp, label), 1u << warp.thread_rank(), cg::bit_or<unsigned>());
  return {};
}}
)",
                                     binary ? "binary" : "labeled", binary ? "label ? lanes : ~lanes" : "lanes")};
}

constexpr const char* kRank =
    "  unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n";

/// A function around one of CUB's algorithms. `work` leaves the result in `value`.
Form with_cub(const Node& node, std::string_view algorithm, std::string_view combine, std::string_view work) {
  const bool warp = node.expr->op->effect == Effect::Warp;
  return {warp ? "$id($1)" : "$id($0)",
          fmt::format(R"(struct $id_item {{
  $R value;
  unsigned char tag;
}};
struct $id_combine {{
  __device__ auto operator()($id_item a, $id_item b) const {{ return {}; }}
}};
static __device__ $R $id($R value) {{
  using Item = $id_item;
  using Algorithm = cub::{};
  __shared__ Algorithm::TempStorage storage[{}];
{}  Algorithm algorithm(storage[{}]);
  Item items[1] = {{{{value, 1}}}};
{}  {}();
  return value;
}}
)",
                      combine, algorithm, warp ? "$threads / 32" : "1", kRank, warp ? "rank / 32" : "0", work,
                      warp ? "__syncwarp" : "__syncthreads")};
}

constexpr const char* kSum = "$id_item{a.value + b.value, b.tag}";
constexpr const char* kScan =
    "  algorithm.InclusiveScan(items[0], items[0], $id_combine());\n  value = items[0].value;\n";
constexpr const char* kSort = "  algorithm.Sort(items, $id_combine());\n  value = items[0].value;\n";

Fit cub_warp(const Node& node) {
  const std::string_view name = of_whole_warp(node);
  if (name == "warp_scan") return with_cub(node, "WarpScan<Item>", kSum, kScan);
  if (name == "warp_sort") return with_cub(node, "WarpMergeSort<Item, 1>", "a.value < b.value", kSort);
  if (!reductions().contains(name)) return std::nullopt;
  return with_cub(node, "WarpReduce<Item>", fmt::format("$id_item{{{}, a.tag}}", reductions().at(name).code),
                  "  value = __shfl_sync(~0u, algorithm.Reduce(items[0], $id_combine()).value, 0);\n");
}

/// Their storage grows with the block, and must fit beside the program's.
Fit cub_block(const Node& node) {
  const std::string_view name = node.program.shape.block_threads() <= 128 ? of_block(node) : "";
  if (name == "block_scan") return with_cub(node, "BlockScan<Item, $x, cub::BLOCK_SCAN_RAKING, $y, $z>", kSum, kScan);
  if (name == "block_sort" && std::has_single_bit(node.program.shape.block_threads()))
    return with_cub(node, "BlockMergeSort<Item, $x, 1, cub::NullType, $y, $z>", "a.value < b.value", kSort);
  if (name == "block_reverse") {
    return with_cub(node, "BlockExchange<Item, $x, 1, false, $y, $z>", "0",
                    "  int ranks[1] = {$threads - 1 - (int)rank};\n  algorithm.ScatterToBlocked(items, items, ranks);\n"
                    "  value = items[0].value;\n");
  }
  if (name != "block_sum") return std::nullopt;
  return with_cub(node, "BlockReduce<Item, $x, cub::BLOCK_REDUCE_WARP_REDUCTIONS, $y, $z>", kSum,
                  "  __shared__ $R sum;\n  Item all = algorithm.Reduce(items[0], $id_combine());\n"
                  "  if (rank == 0) sum = all.value;\n  __syncthreads();\n  value = sum;\n");
}

Fit library_barrier(const Node& node) {
  if (of_block(node) != "block_reverse") return std::nullopt;
  return Form{"$id($0)", fmt::format(R"(static __device__ $R $id($R value) {{
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ unsigned long long storage;
  __shared__ $R all[$threads];
  Barrier* barrier = reinterpret_cast<Barrier*>(&storage);
{}  if (rank == 0) init(barrier, $threads);
  __syncthreads();
  all[rank] = value;
  barrier->wait(barrier->arrive());
  value = all[$threads - 1 - rank];
  __syncthreads();
  if (rank == 0) barrier->~Barrier();
  return value;
}}
)",
                                     kRank)};
}

}  // namespace

void add_collective_spellings(Spellings& rows) {
  using enum Feature;
  constexpr Node::Kind kKind = Node::Kind::Value;
  const std::string groups = "cooperative_groups.h";
  const std::string reduce = "cooperative_groups/reduce.h";
  // clang-format off
  rows.insert(rows.end(), {
    {"group-tile", "a tile or block of cooperative groups", CooperativeGroups, kKind, group_tile, {groups}},
    {"group-algorithm", "a reduction or scan of cooperative groups", CooperativeGroups, kKind, group_algorithm, {groups, reduce, "cooperative_groups/scan.h"}},
    {"group-partition", "a partition of cooperative groups", CooperativeGroups, kKind, group_partition, {groups, reduce}},
    {"cub-warp", "one of CUB's algorithms for a warp", Cub, kKind, cub_warp, {"cub/warp/warp_merge_sort.cuh", "cub/warp/warp_reduce.cuh", "cub/warp/warp_scan.cuh"}},
    {"cub-block", "one of CUB's algorithms for a block", Cub, kKind, cub_block, {"cub/block/block_exchange.cuh", "cub/block/block_merge_sort.cuh", "cub/block/block_reduce.cuh", "cub/block/block_scan.cuh"}},
    {"library-barrier", "`cuda::barrier`", Libcudacxx, kKind, library_barrier, {"cuda/barrier"}},
  });
  // clang-format on
}

}  // namespace warpsmith
