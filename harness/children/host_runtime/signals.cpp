#include "harness/children/host_runtime/signals.hpp"

namespace warpsmith::host {
namespace {

/// It lives in its eight bytes, so it moves with its block's shared memory.
struct Mbarrier {
  u64 count : 20;
  u64 pending : 20;
  i64 bytes : 23;
  u64 parity : 1;
};
static_assert(sizeof(Mbarrier) == 8);

template <class T>
T value_at(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void put(char* address, const T& value) {
  std::memcpy(address, &value, sizeof value);
}

/// Gives the parity of the phase that it counts for.
u32 count_at(char* gate, u32 arrivals, i64 bytes) {
  auto barrier = value_at<Mbarrier>(gate);
  const u32 parity = barrier.parity;
  barrier.pending -= arrivals;
  barrier.bytes += bytes;
  if (barrier.pending == 0 && barrier.bytes == 0) barrier = {barrier.count, barrier.count, 0, parity ^ 1};
  put(gate, barrier);
  return parity;
}

void copy_in_bulk(const Operation& op, std::span<const SyncOperand> operands) {
  for (u32 at = 0; at < operands[2].value; at += 4) {
    const auto word = value_at<u32>(operands[1].address + at);
    put(operands[0].address + at, op.eval ? u32(op.eval({value_at<u32>(operands[0].address + at), word})) : word);
  }
  if (op.sync == Sync::BulkLoad) count_at(operands[3].address, 0, -i64{operands[2].value});
}

}  // namespace

u32 Signals::arrive(Counted& barrier, u32 count) {
  const u32 phase = barrier.phase;
  if (++barrier.arrived == count) barrier = {0, phase + 1};
  return phase;
}

u32 Signals::begin(const Operation& op, std::span<const SyncOperand> operands, u32 block, u32 thread) {
  char* const first = operands.empty() ? nullptr : operands[0].address;
  const u32 second = operands.size() < 2 ? 0 : operands[1].value;
  switch (op.sync) {
    using enum Sync;
    case Copy:
      std::memset(operands[0].address, 0, op.amount);
      std::memcpy(operands[0].address, operands[1].address,
                  op.eval ? u32(op.eval({operands[2].value, op.amount})) : op.amount);
      break;
    case BulkLoad:
    case BulkStore: copy_in_bulk(op, operands); break;
    case Init: put(first, Mbarrier{second, second, 0, 0}); break;
    case Arrive:
    case ArriveAfterCopies:
    case ArriveAndWait: return count_at(first, 1, 0);
    case ArriveMany: return count_at(first, second, 0);
    case Expect: return count_at(first, 0, second);
    case ArriveExpect: return count_at(first, 1, second);
    case WaitParity: return second;
    case NamedArrive:
    case NamedSync: return arrive(named_[{block, operands[0].value}], second);
    case ClusterArrive: cluster_phases_[thread] = arrive(cluster_, u32(cluster_phases_.size())); break;
    case ClusterWait: return cluster_phases_[thread];
    case Post: put(first, second); break;
    case Add: put(first, value_at<u32>(first) + second); break;
    default: break;
  }
  return 0;
}

bool Signals::is_over(const Operation& op, std::span<const SyncOperand> operands, u32 block, u32 phase) {
  switch (op.sync) {
    case Sync::ArriveAndWait:
    case Sync::WaitParity: return value_at<Mbarrier>(operands[0].address).parity != phase;
    case Sync::NamedSync: return named_[{block, operands[0].value}].phase != phase;
    case Sync::ClusterWait: return cluster_.phase != phase;
    case Sync::Await: return value_at<u32>(operands[0].address) >= operands[1].value;
    default: return true;
  }
}

}  // namespace warpsmith::host
