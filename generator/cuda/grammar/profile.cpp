#include "generator/cuda/grammar/profile.hpp"

#include <algorithm>

namespace warpsmith {
namespace {

using enum Feature;
using Features = std::initializer_list<Feature>;

/// `always` is in every program, `often` in many, and the rest is rare but for the plain operators and loops.
Profile focused(const char* name, Features always, Features often) {
  Profile profile;
  profile.name = name;
  for (u32& weight : profile.features) weight /= 4;
  for (Feature f : {Arithmetic, Logic, Shift, Compare, MinMax, Narrow, Wide, Reuse, Branch, Loop})
    profile.weight(f) = kUsualWeight;
  for (Feature f : often) profile.weight(f) = 3 * kUsualWeight;
  for (Feature f : always) profile.weight(f) = 10 * kUsualWeight;
  return profile;
}

/// Where threads share their values, only more launches try more of them.
Profile with_many_inputs(Profile profile) {
  profile.input_sets = 6;
  return profile;
}

/// The swarm with C++, and with more of what is rare in it.
Profile dense() {
  Profile profile;
  profile.name = "dense";
  for (size_t i = 0; i < kFeatureCount; ++i) {
    if (is_hardware(static_cast<Feature>(i))) profile.features[i] = 5 * kUsualWeight / 2;
  }
  for (Feature f :
       {SmallFloat, Feature::Half, Call, InlinePtx, ThreeInput, Template, Lambda, Constexpr, Feature::Object, Class})
    profile.weight(f) = 2 * kUsualWeight;
  return profile;
}

/// The profiles in which many features meet find the most for their time. docs/performance.md has the figures.
Profile with_turns(u32 turns, Profile profile) {
  profile.turns = turns;
  return profile;
}

}  // namespace

const std::vector<Profile>& named_profiles() {
  static const std::vector<Profile> profiles{
      with_turns(6, {}),

      focused("arrays", {Array, Loop}, {Unroll, Break, Clamp, Pointer, Implied}),
      focused("atomics", {Atomic}, {CasLoop, Barrier, LastBlock}),
      focused("barriers", {Barrier}, {BlockVote, Scan, LeaderLoop, BlockShape, DynamicShared, Call}),
      with_turns(3, focused("integer", {},
                            {Division, WideMultiply, BitCount, Permute, Average, Packed, ThreeInput, DotProduct, Int128,
                             Chain, Clamp, Mask, Carry})),
      focused("control", {Branch, Loop}, {Unroll, Break, Switch, JumpTable, Return, Goto, Implied}),
      focused("memory", {},
              {Array, Struct, Union, BitField, Vector, ByValue, Constant, Volatile, ReadOnly, Bytes, Pointer}),
      focused("functions", {Call}, {FunctionPointer, Recursion, LaunchBounds, Struct, Array, Pointer, Barrier}),
      focused("float", {Float}, {Rounding, Feature::Half, SmallFloat, Transcendental}),
      focused("float-flow", {Float, FloatCompare}, {Feature::Half, Atomic, Break, Int128, Call}),
      focused("math", {Math, FastMath}, {Float, FloatCompare, Transcendental}),
      focused("printf", {Print, Assert}, {Heap, Float, Call, Barrier, Array}),
      focused("shapes", {SharedRecord, DeviceData, PointerField},
              {JumpTable, Struct, Union, Vector, Call, Barrier, Int128, Float}),
      focused("warp", {Shuffle}, {Vote, SyncWarp, BlockShape, Scan}),
      focused("ptx", {InlinePtx}, {Packed, WideMultiply, Carry, Chain, Narrow}),
      focused("float-ptx", {InlinePtx, Float}, {Rounding, Feature::Half, Narrow}),
      with_many_inputs(focused("uniform", {Uniform},
                               {InlinePtx, WideMultiply, BitCount, Permute, Carry, Mask, Clamp, Constant, ByValue})),
      focused("folding", {KnownBits},
              {InlinePtx, Packed, ThreeInput, WideMultiply, BitCount, Permute, Average, DotProduct, Narrow, Float,
               Rounding, Feature::Half, SmallFloat, Carry}),
      focused("copies", {AsyncCopy, CacheControl}, {BulkCopy, Mbarrier, Elect, Unroll, DynamicShared, Call}),
      focused("matrix", {Matrix}, {AsyncCopy, SmallFloat, Float, Unroll, Call}),
      focused("sync", {Mbarrier, BulkCopy}, {NamedBarrier, Elect, Cluster, Message, ScopedAtomic, Call}),
      focused("scopes", {ScopedAtomic, Message, Cluster}, {Atomic, NamedBarrier, CacheControl, Call}),
      with_turns(5, dense()),
      focused(
          "cpp", {},
          {Template, Lambda, Constexpr, Feature::Object, Class, Heap, Call, FunctionPointer, Struct, Array, ByValue}),
      with_turns(0, focused("libraries", {Algorithm},
                            {HalfHeader, CooperativeGroups, Libcudacxx, Cub, Shuffle, Vote, BlockVote, Atomic, Float,
                             Feature::Half, SmallFloat, FastMath})),
  };
  return profiles;
}

const Profile* find_profile(std::string_view name) {
  const auto found = std::ranges::find(named_profiles(), name, &Profile::name);
  return found == named_profiles().end() ? nullptr : &*found;
}

bool foretells(const Platform& platform, Scalar type) { return type < Scalar::F16 || platform.floats != Floats::None; }

bool foretells(const Platform& platform, const Operation& op) {
  auto spells = [&](const std::string& name) { return op.cuda.starts_with(name) && op.cuda[name.size()] == '('; };
  if (std::ranges::any_of(platform.inexact, spells)) return false;
  if (platform.floats == Floats::All) return true;
  return !op.needs_precise_math && foretells(platform, op.result) &&
         std::ranges::all_of(op.params, [&](Scalar s) { return foretells(platform, s); });
}

bool foretells(const Platform& platform, FloatRules rules, const Expr& e) {
  if (!foretells(platform, e.type.scalar) || (e.op != nullptr && !foretells(platform, *e.op))) return false;
  if (platform.floats == Floats::All || rules == FloatRules::Fast) return true;
  // Fast math leaves doubles alone, but for fusing them.
  const bool may_fuse =
      rules == FloatRules::Separate && e.op != nullptr && e.op->cuda.starts_with("{0} ") && e.op->fusable;
  return !may_fuse && (e.type.scalar < Scalar::F16 || e.type.scalar > Scalar::F32);
}

bool offers(const Platform& p, const Operation& op) {
  return op.arch <= p.arch && (op.last_arch == 0 || p.arch <= op.last_arch) && (p.specific || !op.specific) &&
         op.toolkit <= p.toolkit && (p.clusters || op.scope != SyncScope::Cluster) && foretells(p, op);
}

// The libraries' interfaces are those of CUDA 13.
bool offers(const Platform& p, const Spelling& s) {
  return s.arch <= p.arch && (p.generic_lambdas || !s.generic) && (s.headers.empty() || p.toolkit >= 1300) &&
         (p.standard == 0 || p.standard >= (s.cpp20 ? 20 : 17));
}

}  // namespace warpsmith
