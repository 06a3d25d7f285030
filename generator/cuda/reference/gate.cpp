#include "generator/cuda/reference/gate.hpp"

#include <algorithm>

#include "generator/cuda/reference/refuse.hpp"

namespace warpsmith {
namespace {

constexpr i64 kMostBytesInFlight = (1 << 20) - 1;

[[noreturn]] void overtaken() {
  refuse(Violation::Protocol,
         "a barrier's phase may end before a wait for the last one, or before its bytes are announced");
}

}  // namespace

void Gate::set_count(u32 count) {
  if (idle()) count_ = pending_ = count;
  if (count != count_) refuse(Violation::Protocol, "the threads at a named barrier disagree on their count");
}

void Gate::enter(const Actor& actor) const {
  if (!knows(clocks_->of(actor), {agent_, completed_}))
    refuse(Violation::Protocol, "an arrival at a barrier may count for either of two phases");
}

void Gate::arrive(const Actor& actor, u32 count, const Clock& released, bool remote) {
  enter(actor);
  if (count == 0 || count > pending_) refuse(Violation::Protocol, "a barrier gets a wrong count of arrivals");
  join(gathered_, released);
  pending_ -= count;
  remote_now_ = remote_now_ || remote;
  complete_if_due();
}

void Gate::expect(const Actor& actor, u32 bytes) {
  enter(actor);
  bytes_ += bytes;
  if (bytes_ > kMostBytesInFlight) refuse(Violation::Protocol, "a barrier expects more bytes than it can count");
  due_.push_back(clocks_->now(actor));
  complete_if_due();
}

void Gate::deliver(const Actor& actor, u32 bytes, bool remote) {
  enter(actor);
  bytes_ -= bytes;
  remote_now_ = remote_now_ || remote;
  complete_if_due();
}

void Gate::complete_if_due() {
  if (pending_ != 0 || bytes_ != 0) return;
  if (!std::ranges::all_of(due_, [&](const Event& event) { return knows(gathered_, event); })) overtaken();
  due_.clear();
  released_ = std::exchange(gathered_, {});
  released_.resize(std::max<size_t>(released_.size(), agent_ + 1));
  released_[agent_] = ++completed_;
  pending_ = count_;
  remote_before_ = std::exchange(remote_now_, false);
}

u32 Gate::phases_for(const Actor& actor, u32 parity) const {
  if (parity > 1) refuse(Violation::Protocol, "a parity is neither 0 nor 1");
  const Clock& clock = clocks_->of(actor);
  const u32 known = agent_ < clock.size() ? clock[agent_] : 0;
  return known % 2 == parity ? known + 1 : known;
}

bool Gate::pass(const Actor& actor, u32 phases, SyncScope scope) {
  if (completed_ < phases) return false;
  if (completed_ > phases) overtaken();
  if (remote_before_ && scope == SyncScope::Block)
    refuse(Violation::Protocol, "a wait with the scope of a block relies on another block");
  join(clocks_->of(actor), released_);
  // A later time, so that what the thread has released before the wait does not cover it.
  due_.push_back({clocks_->number(actor), ++clocks_->of(actor)[clocks_->number(actor)]});
  return true;
}

}  // namespace warpsmith
