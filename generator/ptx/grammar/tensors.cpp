// Tensors and their maps. A kernel makes each map itself, so a launch needs only ordinary buffers.
#include <fmt/ranges.h>

#include "generator/ptx/grammar/pipeline.hpp"

namespace warpsmith::ptx {
namespace {

constexpr u32 kMostInBox = 256;

/// Leaves in `%map` the address of the block's map for that buffer.
void find_map(Maker& m, const std::string& name) {
  m.emit("mov.u64 %map, k_{}_maps;", name);
  if (m.policy.shape.grid > 1) m.emit("mov.u32 %at, %ctaid.x; mad.wide.u32 %map, %at, 128, %map;");
}

std::vector<std::string> replacements(const Tensor& tensor, const char* space, const char* map) {
  std::vector<std::string> all;
  auto replace = [&](const char* field, u32 bits, const std::string& operands) {
    all.push_back(
        fmt::format("@%first tensormap.replace.tile.{}.{}.b1024.b{} [{}], {};", field, space, bits, map, operands));
  };
  replace("global_address", 64, "%from");
  replace("rank", 32, std::to_string(tensor.dimensions.size() - 1));
  for (u32 d = 0; const Tensor::Dimension& own : tensor.dimensions) {
    replace("box_dim", 32, fmt::format("{}, {}", d, own.box));
    replace("global_dim", 32, fmt::format("{}, {}", d, own.size));
    replace("element_stride", 32, fmt::format("{}, {}", d, own.step));
    if (d != 0) replace("global_stride", 64, fmt::format("{}, {}", d - 1, own.stride));
    ++d;
  }
  replace("elemtype", 32, std::to_string(tensor.type));
  replace("interleave_layout", 32, "0");
  replace("swizzle_mode", 32, std::to_string(tensor.swizzle));
  replace("fill_mode", 32, "0");
  return all;
}

}  // namespace

u32 bytes_of_type(u32 type) { return std::to_array<u32>({1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2}).at(type); }

u32 Tensor::bytes() const { return ((dimensions.back().size * dimensions.back().stride) + 15) & -16U; }

Tensor draw_tensor(Random& random, u32 type, u32 box_bytes) {
  const u32 bytes = bytes_of_type(type);
  Tensor tensor{.type = type};
  std::vector<Tensor::Dimension>& all = tensor.dimensions;
  all.resize(1 + random.weighted({box_bytes <= kMostInBox * bytes ? 3U : 0U, 4, 3, 3, 1}));
  auto outer = [&]() -> Tensor::Dimension& { return all[random.between(1, static_cast<u32>(all.size()) - 1)]; };
  u32 row = box_bytes;
  if (all.size() > 1) {
    tensor.swizzle = random.below(4);
    row = std::max(16U << (tensor.swizzle != 0 ? tensor.swizzle : random.below(5)), box_bytes / kMostInBox);
  }
  all[0].box = row / bytes;
  for (u32 rows = box_bytes / row; rows > 1; rows /= 2) outer().box *= 2;
  if (Tensor::Dimension* own = all.size() > 1 && random.percent(15) ? &outer() : nullptr;
      own != nullptr && own->box < kMostInBox) {
    own->step = 2;
    own->box *= 2;
  }
  for (Tensor::Dimension& own : all) own.size = own.box;
  Tensor::Dimension& longer = random.pick(all);
  longer.size += random.between(1, longer.box);
  Tensor::Dimension& shorter = random.pick(all);
  shorter.size -= random.below((shorter.size / 4) + 1);
  for (u32 stride = bytes; Tensor::Dimension& own : all) {
    own.stride = stride;
    stride = (((own.size * stride) + 15) & -16U) + (random.percent(20) ? 16 : 0);
  }
  return tensor;
}

void add_buffer(Maker& m, const std::string& name, u32 bytes, const Element& element) {
  std::string words;
  while (words.size() < bytes) {
    const u32 word = (static_cast<u32>(m.random.next()) & element.free) | element.set;
    words.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  m.completions.emplace_back([name, words = std::move(words)](Program& program) {
    program.kernel().parameters.push_back({"param", "u64", name});
    for (warpsmith::Launch& launch : program.launches)
      launch.arguments.push_back({.name = name, .bytes = words, .element = "u32"});
  });
}

void make_map(Maker& m, const Tensor& tensor, const std::string& name, bool own) {
  declare(m, fmt::format(".global .align 128 .b8 k_{0}_maps[{1}]; .shared .align 128 .b8 k_{0}_draft[128];", name,
                         128 * m.policy.shape.grid));
  const std::string done = new_label(m);
  m.emit("@!%first_warp bra {}; ld.param.u64 %from, [{}];", done, name);
  if (own && m.policy.shape.grid > 1)
    m.emit("mov.u32 %at, %ctaid.x; mad.wide.u32 %from, %at, {}, %from;", tensor.bytes());
  find_map(m, name);
  if (m.random.percent(70)) {
    m.emit("mov.u32 %tile, k_{}_draft; mad.lo.u32 %at, %own, 4, %tile; st.shared.b32 [%at], 0; bar.warp.sync -1; {}",
           name, fmt::join(replacements(tensor, "shared::cta", "%tile"), ""));
    m.emit(
        "bar.warp.sync -1; tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
        "[%map], [%tile], 128;");
  } else {
    m.emit("{} fence.proxy.tensormap::generic.release.gpu; bar.warp.sync -1;",
           fmt::join(replacements(tensor, "global", "%map"), ""));
  }
  // Triton waits here too, since the fence alone may let a copy overtake it.
  m.emit(
      "cvta.global.u64 %map, %map; fence.proxy.tensormap::generic.acquire.gpu [%map], 128; "
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; {} {}:",
      m.random.percent(40) ? "@%first prefetch.tensormap [%map];" : "", done);
}

std::string place_in(Maker& m, const Tensor& tensor, const std::string& name, std::string_view trip, bool stores) {
  Random& random = m.random;
  const auto rank = static_cast<u32>(tensor.dimensions.size());
  for (u32 d = 0; d < rank; ++d) {
    const Tensor::Dimension& own = tensor.dimensions[d];
    // A box starts at a multiple of 16 bytes.
    const auto unit = static_cast<i32>(d == 0 ? 16 / own.stride : 1);
    const auto room = static_cast<i32>(own.size - std::min(own.size, own.box)) / unit;
    const bool is_long = static_cast<i32>(own.box) > 4 * unit;
    i32 first = static_cast<i32>(random.below(static_cast<u32>(room) + 1));
    if (!stores && is_long && random.percent(25)) first = -static_cast<i32>(random.between(1, 3));
    switch (random.weighted({2, is_long || room > 1 ? 3U : 0U, is_long ? 1U : 0U})) {
      case 0: m.emit("mov.s32 %index{}, {};", d, first * unit); break;
      case 1: m.emit("mad.lo.s32 %index{}, {}, {}, {};", d, trip, unit, first / 2 * unit); break;
      default: m.emit("selp.s32 %index{}, {}, {}, {};", d, first * unit, unit, uniform_predicate(m));
    }
  }
  find_map(m, name);
  m.emit("cvta.global.u64 %map, %map;");
  return fmt::format("[%map, {}]", vector_of("%index", rank));
}

}  // namespace warpsmith::ptx
