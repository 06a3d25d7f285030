// Asynchronous copies: those of one thread, and bulk copies and reductions.
#include <fmt/format.h>

#include "generator/cuda/program/operations/hints.hpp"
#include "generator/cuda/program/operations/synced.hpp"

namespace warpsmith {
namespace {

void add_thread_copies(Rows& rows, const std::string& level, u32 bytes) {
  const SyncFamily copy{Feature::AsyncCopy, "cp_async", 80};
  const std::string size = std::to_string(bytes);
  auto add = [&](const char* name, const char* before, const char* extra, const Meaning& bytes_read) {
    const Hintable instruction{"cp.async." + level + ".shared.global", "", "[%0], [%1], " + size + extra, "%1", before};
    std::vector operands{target_in(Region::Shared, bytes), source_in(Region::Global, bytes)};
    if (bytes_read) operands.emplace_back();
    Operation row = copy(Sync::Copy, "cp_async_" + level + size + name, instruction.plain(), operands, bytes);
    row.eval = bytes_read;
    const std::array prefetches{"L2::64B", "L2::128B", "L2::256B"};
    const size_t turn = (rows.size() + 1) / 3;
    append(rows, {row, with_qualifier(row, instruction, prefetches.at(turn % 3), "prefetch"),
                  with_policy(row, instruction, turn)});
  };
  add("", "", "", {});
  add("_partial", "", ", %2", [](u32 count) { return count; });
  add("_ignore", ".reg .pred p; setp.ne.u32 p, %2, 0; ", ", p",
      [](u32 ignore, u32 all) { return ignore != 0 ? 0 : all; });
}

struct Reduction {
  std::string name;
  std::string type;
  Meaning eval;
};

std::vector<Reduction> reductions() {
  return {{"add", "u32", [](u32 old, u32 b) { return old + b; }},
          {"min", "s32", [](i32 old, i32 b) { return std::min(old, b); }},
          {"max", "u32", [](u32 old, u32 b) { return std::max(old, b); }},
          {"and", "b32", [](u32 old, u32 b) { return old & b; }},
          {"or", "b32", [](u32 old, u32 b) { return old | b; }},
          {"xor", "b32", [](u32 old, u32 b) { return old ^ b; }},
          {"inc", "u32", [](u32 old, u32 b) { return old >= b ? 0 : old + 1; }},
          {"dec", "u32", [](u32 old, u32 b) { return old == 0 || old > b ? b : old - 1; }}};
}

Operation through_proxy(Operation row, const Meaning& eval = {}) {
  row.async_proxy = true;
  row.eval = eval;
  return row;
}

void add_bulk_loads(Rows& rows) {
  const std::string completes = ".mbarrier::complete_tx::bytes";
  for (const std::string space : {"cluster", "cta"}) {
    const Hintable load{fmt::format("cp.async.bulk.shared::{}.global{}", space, completes), "", "[%0], [%1], %2, [%3]",
                        "%1"};
    const SyncFamily family{Feature::BulkCopy, "bulk_load", 90, space == "cta" ? 1208U : 1200U};
    const Operation row = through_proxy(
        family(Sync::BulkLoad, "bulk_load_" + space, load.plain(),
               {target_in(Region::Shared, 16), source_in(Region::Global, 16), {}, gate_in(Region::Shared)}));
    append(rows, {row, with_policy(row, load, space.size())});
  }
  const SyncFamily remote{Feature::Cluster, "bulk_remote", 90, 1200, SyncScope::Cluster};
  auto send = [&](const std::string& name, const std::string& stem, const std::string& type, const Meaning& eval) {
    rows.push_back(through_proxy(
        remote(Sync::BulkLoad, name,
               "{ .reg .b32 to, gate; mapa.shared::cluster.u32 to, %0, %4; mapa.shared::cluster.u32 gate, %3, %4; " +
                   stem + ".shared::cluster.shared::cta" + completes + type + " [to], [%1], %2, [gate]; }",
               {target_in(Region::Remote, 16), source_in(Region::Shared, 16), {}, gate_in(Region::Remote), {}}),
        eval));
  };
  send("bulk_send", "cp.async.bulk", "", {});
  for (const Reduction& r : reductions())
    send("bulk_send_" + r.name, "cp.reduce.async.bulk", "." + r.name + "." + r.type, r.eval);
}

void add_bulk_stores(Rows& rows) {
  auto add = [&](const std::string& name, const char* family, const std::string& stem, const std::string& type,
                 const Meaning& eval) {
    const Hintable store{stem + ".global.shared::cta.bulk_group", type, "[%0], [%1], %2", "%0"};
    const Operation row = through_proxy(
        SyncFamily{Feature::BulkCopy, family, 90, 1200}(
            Sync::BulkStore, name, store.plain(), {target_in(Region::Global, 16), source_in(Region::Shared, 16), {}}),
        eval);
    append(rows, {row, with_policy(row, store, rows.size() + 1)});
  };
  add("bulk_store", "bulk_store", "cp.async.bulk", "", {});
  for (const Reduction& r : reductions())
    add("bulk_" + r.name, "bulk_reduce", "cp.reduce.async.bulk", "." + r.name + "." + r.type, r.eval);
}

}  // namespace

void add_copy_rows(Rows& rows) {
  for (u32 bytes : {4, 8, 16}) add_thread_copies(rows, "ca", bytes);
  add_thread_copies(rows, "cg", 16);
  const SyncFamily groups{Feature::AsyncCopy, "cp_async_wait", 80};
  append(rows, {groups(Sync::Commit, "cp_async_commit", "cp.async.commit_group;"),
                groups(Sync::WaitAll, "cp_async_wait_all", "cp.async.wait_all;")});
  const SyncFamily bulk{Feature::BulkCopy, "bulk_wait", 90, 1200};
  rows.push_back(bulk(Sync::BulkCommit, "bulk_commit", "cp.async.bulk.commit_group;"));
  for (u32 pending = 0; pending < 4; ++pending) {
    const std::string n = std::to_string(pending);
    rows.push_back(groups(Sync::Wait, "cp_async_wait_" + n, "cp.async.wait_group " + n + ";", {}, pending));
    if (pending > 1) continue;
    append(rows,
           {bulk(Sync::BulkWait, "bulk_wait_" + n, "cp.async.bulk.wait_group " + n + ";", {}, pending),
            bulk(Sync::BulkWaitRead, "bulk_wait_read_" + n, "cp.async.bulk.wait_group.read " + n + ";", {}, pending)});
  }
  const SyncFamily fence{Feature::BulkCopy, "proxy_fence", 90, 1200};
  append(rows, {fence(Sync::ProxyFence, "proxy_fence", "fence.proxy.async;"),
                fence(Sync::ProxyFence, "proxy_fence_each_space",
                      "fence.proxy.async.global; fence.proxy.async.shared::cta;")});
  add_bulk_loads(rows);
  add_bulk_stores(rows);
}

}  // namespace warpsmith
