#include "generator/cuda/grammar/policy.hpp"

#include <algorithm>

namespace warpsmith {
namespace {

using enum Feature;

/// The percentage of programs that have the feature under the swarm profile. Small subsets reach deeper into
/// each feature than an even mix does, and the features that are slow to compile are the rarer ones.
u32 usual_share(Feature feature) {
  switch (feature) {
    case Arithmetic:
    case Compare:
    case Branch:
    case Loop: return 85;
    case Logic:
    case Shift:
    case Wide:
    case Reuse: return 70;
    case MinMax:
    case Narrow:
    case Chain:
    case Array:
    case Break:
    case FloatCompare:
    case Unroll: return 50;
    case WideMultiply:
    case Packed:
    case Clamp:
    case Mask:
    case Carry:
    case Implied:
    case Rounding: return 35;
    case Pressure:
    case Heap: return 4;
    case Math:
    case FastMath:
    case Print:
    case Assert:
    case JumpTable:
    case SharedRecord:
    case DeviceData: return 7;
    case Constexpr:
    case Uniform:
    case Int128:
    case Transcendental:
    case FunctionPointer:
    case Recursion:
    case LastBlock:
    case AsyncCopy:
    case CacheControl:
    case BulkCopy:
    case Matrix: return 10;
    case Mbarrier:
    case NamedBarrier:
    case Elect:
    case Cluster:
    case Message:
    case ScopedAtomic: return 5;
    case Float:
    case Half:
    case SmallFloat:
    case Division:
    case Struct:
    case Union:
    case Vector:
    case Bytes:
    case Pointer:
    case Volatile:
    case Shuffle:
    case Vote:
    case SyncWarp:
    case Scan:
    case LeaderLoop:
    case BlockVote:
    case Variant: return 14;
    default: return 22;
  }
}

bool is_whole_statement(const Operation& op) {
  return !op.passing.empty() || op.aligned != 0 || op.effect == Effect::Sync;
}

u32 user_weight(const Profile& profile, const Operation& op) {
  for (const std::string& key : {op.name, op.family}) {
    if (const auto found = profile.operations.find(key); found != profile.operations.end()) return found->second;
  }
  return kUsualWeight;
}

}  // namespace

Policy::Policy(const Profile& profile, const Platform& platform, Random& random) {
  for (size_t i = 0; i < kFeatureCount; ++i) {
    const u32 weight = profile.features[i];
    if (weight == 0 && is_cpp(static_cast<Feature>(i))) continue;
    const bool on = random.below(100 * size_t{kUsualWeight}) < usual_share(static_cast<Feature>(i)) * weight;
    const u32 strength = random.one_of<u32>({1, 1, 2, 2, 4}) * (weight >= 5 * kUsualWeight ? 2 : 1);
    strength_[i] = on ? strength : 0;
  }
  for (size_t i = 0; i < kFeatureCount; ++i) {
    auto offered = [&](const Operation& op) { return op.feature == static_cast<Feature>(i) && offers(platform, op); };
    if (strength_[i] != 0 && is_hardware(static_cast<Feature>(i)) && std::ranges::none_of(operations(), offered))
      strength_[i] = 0;
  }
  // Their values are words, so these need no variable of a float type. But who turns floats off means them too.
  if (profile.features[static_cast<size_t>(Float)] == 0) {
    for (Feature feature : {Feature::Half, SmallFloat, Math, FastMath}) strength_[static_cast<size_t>(feature)] = 0;
  }
  // With these, the blocks would not all take the same way to a barrier of the cluster.
  if (has(Cluster)) strength_[static_cast<size_t>(LeaderLoop)] = strength_[static_cast<size_t>(LastBlock)] = 0;
  using enum Scalar;
  if (platform.floats == Floats::None) {
    for (Feature feature : {Float, Transcendental, Math, FastMath}) strength_[static_cast<size_t>(feature)] = 0;
  }
  if (!has(Float)) strength_[static_cast<size_t>(FloatCompare)] = 0;
  auto weigh = [&](std::initializer_list<Scalar> types, u32 weight) {
    for (Scalar type : types)
      types_[static_cast<size_t>(type)] = (foretells(platform, type) ? weight : 0) * random.between(1, 3);
  };
  weigh({I32, U32}, 6);
  weigh({I8, U8, I16, U16}, (*this)[Narrow]);
  weigh({I64, U64}, 2 * (*this)[Wide]);
  weigh({I128, U128}, (*this)[Int128]);
  weigh({F32, F64}, 2 * (*this)[Float]);
  weigh({F16}, has(Float) ? (*this)[Feature::Half] : 0);
  weigh({BF16}, has(Float) && platform.arch >= 80 ? (*this)[Feature::Half] : 0);
  draw_operations(profile, platform, random);
  draw_whole_statements(profile, platform, random);
}

bool Policy::has_hardware() const {
  for (size_t i = 0; i < kFeatureCount; ++i) {
    if (strength_[i] != 0 && is_hardware(static_cast<Feature>(i))) return true;
  }
  return false;
}

void Policy::draw_whole_statements(const Profile& profile, const Platform& platform, Random& random) {
  const bool hardware = has_hardware();
  auto wanted = [&](const Operation& op) {
    if (op.effect != Effect::Sync)
      return is_whole_statement(op) && (has(op.feature) || profile.operations.contains(op.name));
    return hardware && (op.plain.empty() || has(CacheControl)) && (op.scope != SyncScope::Cluster || has(Cluster));
  };
  std::vector<const Operation*> usable;
  std::map<std::string_view, std::pair<u32, u32>> families;  // The weight, and the rows that share it.
  for (const Operation& op : operations()) {
    if (!wanted(op) || !offers(platform, op)) continue;
    usable.push_back(&op);
    auto& [weight, rows] = families[op.family];
    if (rows++ == 0) weight = random.one_of<u32>({1, 4, 4, 8, 16});
  }
  for (const Operation* op : usable) {
    const auto [weight, rows] = families.at(op->family);
    const u32 share = 4 * weight * user_weight(profile, *op) / rows;
    // A production cannot do without these.
    const bool needed = op->plain.empty() && (op->effect == Effect::Sync || op->scope == SyncScope::Cluster);
    if (share == 0 && !needed) continue;
    (op->effect == Effect::Sync ? syncs_ : on_arrays_).add(*op, std::max(share, 1U));
    names_array_row_ = names_array_row_ || (op->effect != Effect::Sync && profile.operations.contains(op->name));
  }
}

bool Policy::has(Scalar type) const {
  const bool library = has(Math) || has(FastMath);
  if (type == Scalar::Approx) return library || has(Transcendental);
  if (library && is_float(type)) return true;
  // Some intrinsics take or give 16 bits, whether or not variables are that narrow.
  return type <= Scalar::U32 || types_[static_cast<size_t>(type)] != 0 || (type == Scalar::F64 && has(Transcendental));
}

void Policy::draw_operations(const Profile& profile, const Platform& platform, Random& random) {
  // A family's weight is shared among its rows, and a feature's among its families. Otherwise the features with
  // many rows would crowd out the rest.
  struct Family {
    u32 weight = 0;
    std::array<u32, kScalars.size()> rows{};
  };
  std::array<std::map<std::string_view, Family>, kFeatureCount> families;
  std::vector<const Operation*> usable;
  for (const Operation& op : operations()) {
    if (is_whole_statement(op)) continue;
    if (!has(op.feature) || !offers(platform, op) || !has(op.result) ||
        !std::ranges::all_of(op.params, [&](Scalar s) { return has(s); })) {
      continue;
    }
    usable.push_back(&op);
    auto [family, fresh] = families[static_cast<size_t>(op.feature)].try_emplace(op.family);
    if (fresh) family->second.weight = random.one_of<u32>({1, 4, 4, 8, 16});
    ++family->second.rows[static_cast<size_t>(as_unsigned(op.result))];
  }
  for (const Operation* op : usable) {
    const auto& siblings = families[static_cast<size_t>(op->feature)];
    const Family& family = siblings.at(op->family);
    const auto result = static_cast<size_t>(as_unsigned(op->result));
    const u64 share = u64{(*this)[op->feature]} * family.weight * (op->feature == Arithmetic ? 600 : 300) /
                      family.rows[result] / (1 + (siblings.size() / 2));
    const auto weight = static_cast<u32>(std::max<u64>(share, 1) * user_weight(profile, *op) / 10);
    if (weight != 0) (op->effect == Effect::Pure ? pure_[result] : effects_).add(*op, weight);
  }
}

Scalar Policy::any_type(Random& random) const { return static_cast<Scalar>(random.weighted(types_)); }

Scalar Policy::integer_type(Random& random, u32 widest) const {
  auto weights = types_;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (!is_integer(static_cast<Scalar>(i)) || width(static_cast<Scalar>(i)) > widest) weights[i] = 0;
  }
  return static_cast<Scalar>(random.weighted(weights));
}

}  // namespace warpsmith
