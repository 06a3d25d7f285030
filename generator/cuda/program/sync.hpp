// The kinds of asynchronous copy, signal and wait. A gate is an mbarrier: a 64-bit word in shared memory.
#pragma once

#include "generator/core/scalar.hpp"

namespace warpsmith {

/// Each with its operands. One that reaches another block has that block's rank after them.
enum class Sync : u8 {
  None,
  Copy,    ///< to, from, and maybe a value of which `eval` makes the bytes that are read. The rest of `amount` is zero.
  Commit,  ///< Closes a group of the thread's copies.
  Wait,    ///< For all but the last `amount` groups.
  WaitAll,  ///< Commit, and wait for all.

  BulkLoad,   ///< to, from, bytes, gate. If there is an `eval`, it combines each old word with the new one.
  BulkStore,  ///< to, from, bytes. Likewise.
  BulkCommit,
  BulkWait,      ///< As Wait.
  BulkWaitRead,  ///< The same, but only until their sources are free.
  ProxyFence,

  Init,               ///< gate, arrivals in a phase.
  Invalidate,         ///< gate.
  Arrive,             ///< gate.
  ArriveMany,         ///< gate, arrivals.
  Expect,             ///< gate, bytes that the phase waits for.
  ArriveExpect,       ///< gate, bytes.
  ArriveAfterCopies,  ///< gate. It arrives once the thread's copies so far are done.
  ArriveAndWait,      ///< gate.
  WaitParity,         ///< gate, the parity of the phase that must be over.

  NamedArrive,  ///< barrier, threads.
  NamedSync,    ///< barrier, threads.
  ClusterArrive,
  ClusterWait,

  Post,   ///< flag, value: a store that releases.
  Add,    ///< flag, value: an addition that releases.
  Await,  ///< flag, value: loads that acquire, until the flag has grown to the value.
};

/// The threads with which an operation synchronizes. With one for the cluster, the grid is launched as one cluster.
enum class SyncScope : u8 { Block, Cluster, Device };

}  // namespace warpsmith
