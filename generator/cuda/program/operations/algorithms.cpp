// Scans, sums and sorts over a warp or a block. They are written out in plain CUDA, and libraries can spell them.
#include <numeric>

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

/// The last operand of each thread that takes part, and how many of them come before `self`.
std::pair<std::vector<u32>, size_t> values_and_rank(const Participants& group, u32 self, bool warp) {
  std::vector<u32> values;
  size_t rank = 0;
  for (u32 i = 0; i < group.threads.size(); ++i) {
    if (warp && (group.mask >> i & 1) == 0) continue;
    if (i == self) rank = values.size();
    values.push_back(static_cast<u32>(group.threads[i][warp ? 1 : 0]));
  }
  return {std::move(values), rank};
}

using Algorithm = u32 (*)(std::span<u32> values, size_t rank);

u32 sum_of_all(std::span<u32> values, size_t /*rank*/) { return std::accumulate(values.begin(), values.end(), 0U); }
u32 sum_so_far(std::span<u32> values, size_t rank) { return sum_of_all(values.first(rank + 1), rank); }
u32 reversed(std::span<u32> values, size_t rank) { return values[values.size() - 1 - rank]; }

u32 sorted(std::span<u32> values, size_t rank) {
  std::ranges::sort(values);
  return values[rank];
}

}  // namespace

void add_algorithm_rows(Rows& rows) {
  const std::string own = "unsigned own = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n";
  auto add = [&](const std::string& name, const std::string& body, Algorithm algorithm) {
    const bool warp = name.starts_with("warp");
    rows.push_back({.name = name,
                    .body = own + body,
                    .feature = Feature::Algorithm,
                    .arch = 70,
                    .effect = warp ? Effect::Warp : Effect::Block,
                    .result = Scalar::U32,
                    .params = std::vector(warp ? 2 : 1, Scalar::U32),
                    .gather = [=](const Participants& group, u32 self) -> std::optional<Bits> {
                      auto [values, rank] = values_and_rank(group, self, warp);
                      return algorithm(values, rank);
                    }});
  };
  const std::string each_lane =
      "#pragma unroll 1\nfor (unsigned i = 0; i < 32; i++) {\n  if ((a >> i & 1) == 0) continue;\n"
      "  unsigned other = __shfl_sync(a, b, (int)i);\n";
  add("warp_scan", "unsigned sum = 0;\n" + each_lane + "  if (i <= own % 32) sum += other;\n}\nreturn sum;",
      sum_so_far);
  add("warp_sort",
      "unsigned place = 0, rank = 0, result = 0;\n" + each_lane +
          "  rank += i < own % 32;\n  place += other < b || (other == b && i < own % 32);\n}\n" + each_lane +
          "  if (__shfl_sync(a, place, (int)i) == rank) result = other;\n}\nreturn result;",
      sorted);
  auto in_shared = [](const std::string& work) {
    return "unsigned count = blockDim.x * blockDim.y * blockDim.z, result = 0;\n__shared__ unsigned all[512];\n"
           "all[own] = a;\n__syncthreads();\n" +
           work + "\n__syncthreads();\nreturn result;";
  };
  add("block_sum", in_shared("for (unsigned i = 0; i < count; i++) result += all[i];"), sum_of_all);
  add("block_scan", in_shared("for (unsigned i = 0; i <= own; i++) result += all[i];"), sum_so_far);
  add("block_reverse", in_shared("result = all[count - 1 - own];"), reversed);
  add("block_sort",
      in_shared("unsigned place = 0;\n"
                "for (unsigned i = 0; i < count; i++) place += all[i] < a || (all[i] == a && i < own);\n"
                "__syncthreads();\nall[place] = a;\n__syncthreads();\nresult = all[own];"),
      sorted);
}

}  // namespace warpsmith
