// Chooses scalars inside the variables and objects that are in scope.
#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

Expr descend(Context& g, Expr place) {
  while (!place.type.is_scalar()) {
    if (place.type.is_record()) {
      const Record& record = g.program.record(place.type);
      const u32 id = record.kind == RecordKind::Union ? 0 : g.random.below(record.fields.size());
      place = field(g.program, std::move(place), id);
    } else {
      Expr position = place.type.is_array() ? in_range(g, place.type.dims[0]) : number(0);
      place = index(std::move(place), std::move(position));
    }
  }
  return place;
}

/// A thread of the same warp.
Expr warp_neighbour(Context& g) {
  const Expr other = operate("xor", {thread(), g.random.percent(50) ? number(g.random.between(1, 31))
                                                                    : cast(Scalar::U32, in_range(g, kWarpSize))});
  const u32 threads = g.program.shape.block_threads();
  return threads % kWarpSize == 0 ? other : operate("min", {other, number(threads - 1)});
}

/// Mostly an element that depends on the thread, so that threads see different values.
Expr other_thread(Context& g, u32 count) {
  if (g.random.percent(30)) return in_range(g, count);
  const Expr offset = g.random.percent(60) ? number(g.random.between(1, count)) : cast(Scalar::U32, in_range(g, count));
  return operate("rem", {operate("add", {thread(), offset}), number(count)});
}

}  // namespace

Expr place_in(Context& g, const Object& object) {
  const Type& type = object.base.type;
  if (object.access == Access::Owned) return descend(g, index(object.base, object.slot));
  if (object.access == Access::WarpRead) return descend(g, index(object.base, warp_neighbour(g)));
  if (object.exchanged) return descend(g, index(object.base, other_thread(g, object.extent)));
  return descend(g, type.is_pointer() ? index(object.base, in_range(g, object.extent)) : object.base);
}

std::vector<Expr> leaves_of(const Context& g, const Expr& place) {
  if (!place.type.is_array() && !place.type.is_record()) return {place};
  u32 parts = place.type.dims[0];
  if (place.type.is_record()) {
    const Record& record = g.program.record(place.type);
    parts = record.kind == RecordKind::Union ? 1 : static_cast<u32>(record.fields.size());
  }
  std::vector<Expr> leaves;
  for (u32 i = 0; i < parts; ++i) {
    const auto inner = leaves_of(g, place.type.is_record() ? field(g.program, place, i) : index(place, number(i)));
    leaves.insert(leaves.end(), inner.begin(), inner.end());
  }
  return leaves;
}

Var& assignable_var(Context& g) {
  std::vector<u32> weights;
  weights.reserve(g.vars.size());
  for (const Var& var : g.vars) weights.push_back(var.frozen ? 0 : (var.unread ? 1 : 2));
  return g.vars[g.random.weighted(weights)];
}

std::optional<Expr> pointer_to_own(Context& g, Scalar type) {
  const auto targets = objects_where(g, [&](const Object& o) {
    return is_writable(o) && o.addressable && !o.exchanged && o.base.type.scalar == type;
  });
  if (targets.empty()) return std::nullopt;
  return address(g.program, place_in(g, g.random.pick(targets)));
}

}  // namespace warpsmith::grammar
