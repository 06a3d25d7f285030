#include "generator/cuda/reference/clocks.hpp"

#include <algorithm>

#include "generator/cuda/reference/refuse.hpp"

namespace warpsmith {

void join(Clock& into, const Clock& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (size_t i = 0; i < other.size(); ++i) into[i] = std::max(into[i], other[i]);
}

void Clocks::start(u32 first_block, u32 blocks) {
  first_block_ = first_block;
  threads_ = blocks * block_threads_;
  agents_ = (u32(Agent::BulkWrites) + 1) * threads_;
  clocks_.resize(threads_);
  for (u32 i = 0; i < threads_; ++i) {
    clocks_[i].assign(agents_, 0);
    clocks_[i][i] = 1;
  }
}

void Clocks::forget(u32 first_cell) {
  for (auto& list : std::span(records_).subspan(first_cell)) list.clear();
}

void Clocks::release(const Actor& actor, Clock& into) {
  join(into, of(actor));
  ++of(actor)[number(actor)];
}

void Clocks::meet(const Actor& first, u32 count) {
  Clock all;
  for (u32 i = number(first); i < number(first) + count; ++i) join(all, clocks_[i]);
  for (u32 i = number(first); i < number(first) + count; ++i) ++(clocks_[i] = all)[i];
}

void Clocks::proxy_fence(const Actor& actor) {
  const std::span clock(of(actor));
  std::ranges::copy(clock.first(size_t{2} * threads_), clock.subspan(size_t{2} * threads_).begin());
  ++clock[number(actor)];
}

Clock Clocks::of_block(u32 block) const {
  Clock all;
  for (const Clock& one : std::span(clocks_).subspan(size_t{block - first_block_} * block_threads_, block_threads_))
    join(all, one);
  return all;
}

bool Clocks::has_started(u32 block, const Actor& seen_by) {
  return std::ranges::any_of(
      std::span(of(seen_by)).subspan(size_t{block - first_block_} * block_threads_, block_threads_),
      [](u32 time) { return time != 0; });
}

bool Clocks::precedes(const Record& record, const Clock& clock) const {
  return record.block - first_block_ < threads_ / block_threads_ && knows(clock, record.event);
}

void Clocks::access(u32 cell, const Record& record, const Actor& actor, bool async_proxy) {
  std::vector<Record>& list = records_[cell];
  const Clock& clock = of(actor);
  const bool exclusive = record.use == Use::Write || record.use == Use::Post;
  Record* same = nullptr;
  for (Record& earlier : list) {
    if (earlier.use == record.use && !exclusive) {
      if (earlier.event.agent == record.event.agent && earlier.block == record.block) same = &earlier;
      continue;
    }
    if (!precedes(earlier, clock))
      refuse(Violation::DataRace,
             "a data race: nothing orders two accesses to a location, or a copy was not waited for");
    if (async_proxy && earlier.event.agent < 2 * threads_ &&
        !knows(clock, {earlier.event.agent + (2 * threads_), earlier.event.time}))
      refuse(Violation::DataRace, "no proxy fence stands between an access and an asynchronous one");
  }
  if (record.use == Use::Write) list.clear();
  if (same != nullptr && same->scope == record.scope) {
    *same = record;
  } else {
    list.push_back(record);
  }
}

}  // namespace warpsmith
