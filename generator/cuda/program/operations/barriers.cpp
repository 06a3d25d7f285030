// mbarriers, named barriers, the cluster's barrier and memory, and the election of a lane.
// A wait's loop stands in its `asm`, in braces, so that its label may occur many times.
#include "generator/cuda/program/operations/accesses.hpp"
#include "generator/cuda/program/operations/synced.hpp"

namespace warpsmith {
namespace {

std::string until(const std::string& before, const std::string& test) {
  return "{ .reg .pred p; " + before + "again: " + test + "; @!p bra again; }";
}

void add_mbarriers(Rows& rows) {
  using enum Sync;
  const SyncOperand gate = gate_in(Region::Shared);
  const SyncOperand generic = gate_in(Region::Common);
  const SyncFamily life{Feature::Mbarrier, "mbarrier_init", 80};
  const SyncFamily arrive{Feature::Mbarrier, "mbarrier_arrive", 80};
  const SyncFamily arrive90{Feature::Mbarrier, "mbarrier_arrive", 90, 1200};
  const SyncFamily expect{Feature::BulkCopy, "mbarrier_expect", 90, 1200};
  const SyncFamily wait{Feature::Mbarrier, "mbarrier_wait", 80};
  const SyncFamily wait90{Feature::Mbarrier, "mbarrier_wait", 90, 1200};
  const SyncFamily across{Feature::Cluster, "mbarrier_remote", 90, 1200, SyncScope::Cluster};
  const std::string token = ".reg .b64 state; mbarrier.arrive.shared.b64 state, [%0]; ";
  // clang-format off
  append(rows, {
    life(Init, "mbarrier_init", "mbarrier.init.shared.b64 [%0], %1;", {gate, {}}),
    life(Init, "mbarrier_init_generic", "mbarrier.init.b64 [%0], %1;", {generic, {}}),
    life(Invalidate, "mbarrier_inval", "mbarrier.inval.shared.b64 [%0];", {gate}),
    arrive(Arrive, "mbarrier_arrive", "{ " + token + "}", {gate}),
    arrive(Arrive, "mbarrier_arrive_generic", "{ .reg .b64 state; mbarrier.arrive.b64 state, [%0]; }", {generic}),
    arrive90(Arrive, "mbarrier_arrive_release", "mbarrier.arrive.release.cta.shared::cta.b64 _, [%0];", {gate}),
    arrive90(ArriveMany, "mbarrier_arrive_many", "mbarrier.arrive.shared.b64 _, [%0], %1;", {gate, {}}),
    arrive(ArriveAfterCopies, "mbarrier_arrive_after_copies", "cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", {gate}),
    expect(Expect, "mbarrier_expect", "mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], %1;", {gate, {}}),
    expect(ArriveExpect, "mbarrier_arrive_expect", "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", {gate, {}}),
    wait(ArriveAndWait, "mbarrier_arrive_and_test", until(token, "mbarrier.test_wait.shared.b64 p, [%0], state"), {gate}),
    wait90(ArriveAndWait, "mbarrier_arrive_and_try", until(token, "mbarrier.try_wait.shared.b64 p, [%0], state"), {gate}),
    wait(WaitParity, "mbarrier_test_parity", until("", "mbarrier.test_wait.parity.shared.b64 p, [%0], %1"), {gate, {}}),
    wait90(WaitParity, "mbarrier_try_parity", until("", "mbarrier.try_wait.parity.shared.b64 p, [%0], %1"), {gate, {}}),
    wait90(WaitParity, "mbarrier_try_parity_briefly", until("", "mbarrier.try_wait.parity.acquire.cta.shared.b64 p, [%0], %1, 1000"), {gate, {}}),
    across(Init, "mbarrier_init_for_cluster", "mbarrier.init.shared.b64 [%0], %1; fence.mbarrier_init.release.cluster;", {gate, {}}),
    across(Arrive, "mbarrier_arrive_remote",
           "{ .reg .b32 gate; mapa.shared::cluster.u32 gate, %0, %1; mbarrier.arrive.release.cluster.shared::cluster.b64 _, [gate]; }", {gate_in(Region::Remote), {}}),
    across(WaitParity, "mbarrier_try_parity_cluster", until("", "mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], %1"), {gate, {}}),
  });
  // clang-format on
}

Operation by_whole_warps(Operation row) {
  row.aligned = kWarpSize;
  return row;
}

template <u32 N>
void add_remote_accesses(Rows& rows) {
  auto add = [&](const std::string& stem, const std::string& address, const std::string& operands,
                 const Meaning& eval) {
    rows.push_back(
        placed({.name = stem + "_remote_v" + std::to_string(N),
                .ptx = "{ .reg .b32 at; mapa.shared::cluster.u32 at, " + address + ", " + registers(N + 1, 1) + "; " +
                       stem + ".shared::cluster" + vector_type(N) + " " + operands + "; }",
                .feature = Feature::Cluster,
                .family = stem + "_remote",
                .arch = 90,
                .toolkit = 1200,
                .eval = eval,
                .effect = Effect::Memory,
                .scope = SyncScope::Cluster},
               Region::Remote));
  };
  add("ld", registers(N, 1), registers(0, N) + ", [at]",
      [](Out<u32, N> to, Loaded<u32, N> from, u32 /*rank*/) { copy_words<N>(to, from); });
  add("st", "%0", "[at], " + registers(1, N),
      [](Stored<u32, N> to, In<u32, N> from, u32 /*rank*/) { copy_words<N>(to, from); });
}

}  // namespace

void add_barrier_rows(Rows& rows) {
  using enum Sync;
  add_mbarriers(rows);
  const SyncFamily named{Feature::NamedBarrier, "named_barrier", 70};
  const SyncFamily cluster{Feature::Cluster, "cluster_barrier", 90, 1200, SyncScope::Cluster};
  // clang-format off
  append(rows, {
    by_whole_warps(named(NamedSync, "bar_sync", "bar.sync %0, %1;", {{}, {}})),
    by_whole_warps(named(NamedArrive, "bar_arrive", "bar.arrive %0, %1;", {{}, {}})),
    by_whole_warps(named(NamedSync, "barrier_sync", "barrier.sync %0, %1;", {{}, {}})),
    by_whole_warps(named(NamedArrive, "barrier_arrive", "barrier.arrive %0, %1;", {{}, {}})),
    cluster(ClusterArrive, "cluster_arrive", "barrier.cluster.arrive;"),
    cluster(ClusterWait, "cluster_wait", "barrier.cluster.wait;"),
    cluster(ClusterArrive, "cluster_arrive_fenced", "fence.acq_rel.cluster; barrier.cluster.arrive.relaxed;"),
    by_whole_warps(cluster(ClusterArrive, "cluster_arrive_aligned", "barrier.cluster.arrive.release.aligned;")),
    by_whole_warps(cluster(ClusterWait, "cluster_wait_aligned", "barrier.cluster.wait.acquire.aligned;")),
    {.name = "elect", .ptx = "{ .reg .pred p; elect.sync _|p, %1; selp.u32 %0, 1, 0, p; }", .feature = Feature::Elect, .arch = 90, .toolkit = 1200,
     .effect = Effect::Warp, .result = Scalar::U32, .params = {Scalar::U32},
     .gather = [](const Participants& group, u32 self) { return Bits{1U << self == (group.highest_leads ? std::bit_floor(group.mask) : group.mask & -group.mask)}; }},
  });
  // clang-format on
  add_remote_accesses<1>(rows);
  add_remote_accesses<2>(rows);
  add_remote_accesses<4>(rows);
}

}  // namespace warpsmith
