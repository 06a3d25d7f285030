// The instructions of recent GPUs: which uses the reference refuses, and what the others give.
#include <fmt/format.h>

#include "generator/cuda/program/text.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// Capitals in a body stand for these.
Program with_workspace(std::string body, u32 blocks = 1) {
  for (const auto& [word, text] : {
           std::pair{"OPEN", "(if FIRST (then (do (mbarrier_init GATE 64:u32)))) MEET"},
           {"PIPE", "(if FIRST (then (do (mbarrier_init GATE 1:u32)))) (do (proxy_fence)) MEET"},
           {"BULK", "(do (bulk_load_cluster (address (at g2 0:u32)) (address (at g0 0:u32)) 256:u32 GATE))"},
           {"COPY", "(do (cp_async_ca4 OWN (address (at g0 thread))))"},
           {"FILL", "(set (at g2 thread) global-thread)"},
           {"READ", "(set (at g1 global-thread) (at g2 thread))"},
           {"PEEK", "(set (at g1 global-thread) (at g2 (sub 63:u32 thread)))"},
           {"PULL", "(do (ld_remote_v1 (address (at g1 global-thread)) OWN (xor block 1:u32)))"},
           {"JOIN", "(do (cluster_arrive)) (do (cluster_wait))"},
           {"MEET", "(do (syncthreads))"},
           {"FIRST", "(eq thread 0:u32)"},
           {"LOW", "(lt thread 32:u32)"},
           {"GATE", "(address (at g3 0:u32))"},
           {"FLAG", "(address (at g4 0:u32))"},
           {"OWN", "(address (at g2 thread))"},
       })
    body = replace_all(body, word, text);
  return program_with("(local v0 u32) (body " + body + ")",
                      "(shared g2 u32[64]) (shared g3 u64[1]) (global g4 u32[2] (data 0 0))", blocks);
}

struct Use {
  const char* name;
  std::optional<Violation> violation;
  const char* body;
  u32 blocks = 1;
};

// Each refusal has a twin nearby that is accepted.
// clang-format off
constexpr std::array kUses = std::to_array<Use>({
  {"CopyAndWait", {}, "COPY (do (cp_async_wait_all)) READ"},
  {"ReadBeforeWait", Violation::DataRace, "COPY READ (do (cp_async_wait_all))"},
  {"WaitWithoutCommit", Violation::DataRace, "COPY (do (cp_async_wait_0)) READ"},
  {"WaitLeavesTheGroup", Violation::DataRace, "COPY (do (cp_async_commit)) (do (cp_async_wait_1)) READ"},
  {"WaitLeavesALaterGroup", {}, "COPY (do (cp_async_commit)) (do (cp_async_commit)) (do (cp_async_wait_1)) READ"},
  {"BarrierIsNoWait", Violation::DataRace, "COPY MEET PEEK (do (cp_async_wait_all))"},
  {"WaitAndBarrier", {}, "COPY (do (cp_async_wait_all)) MEET PEEK"},
  {"EndsDuringACopy", Violation::Protocol, "COPY"},
  {"MisalignedCopy", Violation::Misaligned, "(if FIRST (then (do (cp_async_ca8 OWN (address (at g0 1:u32))))))"},
  {"CopyToGlobalMemory", Violation::OutOfRange, "(do (cp_async_ca4 (address (at g1 thread)) (address (at g0 thread))))"},

  {"Mbarrier", {}, "OPEN FILL (do (mbarrier_arrive GATE)) (do (mbarrier_try_parity GATE 0:u32)) PEEK"},
  {"ArrivalIsNoWait", Violation::DataRace, "OPEN FILL (do (mbarrier_arrive GATE)) PEEK"},
  {"TooFewArrivals", Violation::Protocol, "OPEN (if LOW (then (do (mbarrier_arrive GATE)))) (do (mbarrier_try_parity GATE 0:u32))"},
  {"TooManyArrivals", Violation::Protocol, "OPEN (do (mbarrier_arrive_many GATE 3:u32))"},
  {"ArrivalForEitherPhase", Violation::Protocol, "OPEN (do (mbarrier_arrive GATE)) (do (mbarrier_arrive GATE))"},
  {"NotInitialized", Violation::Protocol, "(do (mbarrier_arrive GATE))"},

  {"BulkLoad", {}, "PIPE (if FIRST (then (do (mbarrier_arrive_expect GATE 256:u32)) BULK)) (do (mbarrier_try_parity GATE 0:u32)) READ"},
  {"WrongCountOfBytes", Violation::Protocol, "PIPE (if FIRST (then (do (mbarrier_arrive_expect GATE 272:u32)) BULK)) (do (mbarrier_try_parity GATE 0:u32)) READ"},
  {"BulkStore", {}, "FILL (do (proxy_fence)) MEET (if FIRST (then (do (bulk_store (address (at g1 0:u32)) OWN 256:u32)) (do (bulk_commit)) (do (bulk_wait_0))))"},
  {"NoProxyFence", Violation::DataRace, "FILL MEET (if FIRST (then (do (bulk_store (address (at g1 0:u32)) OWN 256:u32)) (do (bulk_commit)) (do (bulk_wait_0))))"},

  {"NamedBarrier", {}, "(if LOW (then FILL (do (bar_arrive 1:u32 64:u32))) (else (do (bar_sync 1:u32 64:u32)) PEEK))"},
  {"NamedBarrierLacksAWarp", Violation::Protocol, "(do (bar_sync 1:u32 96:u32))"},
  {"AlignedInOneWarp", {}, "(if LOW (then (set v0 (movmatrix thread))))"},
  {"AlignedInHalfAWarp", Violation::WarpMask, "(if (lt thread 16:u32) (then (set v0 (movmatrix thread))))"},

  {"OtherBlocksMemory", {}, "FILL JOIN PULL JOIN", 2},
  {"BlockEndsWhileItIsRead", Violation::Protocol, "FILL JOIN PULL", 2},
  {"BlockMayNotHaveStarted", Violation::Protocol, "FILL MEET PULL JOIN", 2},

  {"Message", {}, "(if LOW (then FILL (do (red_release_cta FLAG 1:u32))) (else (do (ld_acquire_cta FLAG 32:u32)) PEEK))"},
  {"MessageOfOneThread", Violation::DataRace, "(if LOW (then FILL (if FIRST (then (do (st_release_cta FLAG 1:u32))))) (else (do (ld_acquire_cta FLAG 1:u32)) PEEK))"},
  {"WaitForABlockOfNoCluster", Violation::Protocol, "(if FIRST (then (if (eq block 0:u32) (then (do (st_release_gpu FLAG 1:u32))) (else (do (ld_acquire_gpu FLAG 1:u32))))))", 2},
  {"WaitForABlockOfTheCluster", {}, "JOIN (if FIRST (then (if (eq block 0:u32) (then (do (st_release_gpu FLAG 1:u32))) (else (do (ld_acquire_gpu FLAG 1:u32))))))", 2},
});
// clang-format on

class Protocols : public testing::TestWithParam<size_t> {};

TEST_P(Protocols, AreJudged) {
  const Use& use = kUses[GetParam()];
  const ReferenceResult result = run_reference(with_workspace(use.body, use.blocks));
  EXPECT_EQ(result ? std::nullopt : std::optional(result.refusal->violation), use.violation)
      << (result ? "" : result.refusal->message);
}

INSTANTIATE_TEST_SUITE_P(Hardware, Protocols, testing::Range<size_t>(0, kUses.size()),
                         [](const auto& test) { return kUses[test.param].name; });

std::vector<u32> results_of(const std::string& body, u32 blocks = 1) {
  return words_of(run_reference(with_workspace(body, blocks)).outputs.at(0).buffers.back());
}

TEST(HardwareResults, ACopyFillsWhatItDoesNotReadWithZeros) {
  const std::string start = "(set (at g4 0:u32) 0x11223344:u32) ";
  auto copied = [&](const char* copy) {
    return results_of(fmt::format("(if FIRST (then {} (do {}) (do (cp_async_wait_all)) READ))", start, copy))[0];
  };
  EXPECT_EQ(copied("(cp_async_ca4_partial OWN FLAG 3:u32)"), 0x223344);
  EXPECT_EQ(copied("(cp_async_ca4_ignore OWN FLAG 0:u32)"), 0x11223344);
  EXPECT_EQ(copied("(cp_async_ca4_ignore OWN FLAG 1:u32)"), 0);
}

TEST(HardwareResults, ABlockReadsItsNeighboursMemory) {
  const std::vector<u32> out = results_of("FILL JOIN PULL JOIN", 2);
  EXPECT_EQ(out[5], 69);
  EXPECT_EQ(out[69], 5);
}

TEST(HardwareResults, MovmatrixTransposes) {
  // Each element holds its place in the rows, so lane 1 gets those of rows 2 and 3 in column 0.
  EXPECT_EQ(results_of("(set v0 (movmatrix (add (mul lane 0x20002:u32) 0x10000:u32))) (set (at g1 thread) v0)")[1],
            (24U << 16) | 16);
}

}  // namespace
}  // namespace warpsmith::test
