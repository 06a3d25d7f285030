// Tensor maps, `wgmma` and sparse `mma`: what the emulator computes, what strict mode refuses, and their grammar.
#include <fmt/format.h>

#include <numeric>

#include "generator/ptx/language/ptx_language.hpp"
#include "generator/ptx/machine/machine.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

template <class T>
std::string bytes_from(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

constexpr u32 kDepth = 256;
constexpr u32 kSide = 64;

/// Element `n` of the input of Triton's kernels, as a half and as its value.
std::pair<u16, float> half_number(u32 n) {
  constexpr std::array<std::pair<u16, float>, 4> values{{{0x4000, 2}, {0x4200, 3}, {0xc000, -2}, {0x3c00, 1}}};
  return values.at(Random(n).below(values.size()));
}

/// Under the sanitizer.
std::vector<u32> product_by_triton(const std::string& kernel, u32 shared_bytes, const std::string& deleted = "") {
  const std::string text = read_file(fixture("real-ptx/triton_" + kernel + ".ptx"));
  ptx::Image image(deleted.empty() ? text : replace_all(text, deleted, "// "));
  std::vector<u16> halves(size_t{kSide} * kDepth);
  for (u32 n = 0; n < halves.size(); ++n) halves[n] = half_number(n).first;
  const std::string x = bytes_from(halves);
  const std::string y(sizeof(float) * kSide * kSide, '\0');
  const std::string n = bytes_from(std::vector{kDepth});
  const std::string scratch(128, '\0');
  return words_of(ptx::emulate(image, {.kernel = kernel,
                                       .block = {128, 1, 1},
                                       .shared_bytes = shared_bytes,
                                       .arguments = {{x}, {y}, {n, true}, {scratch}, {scratch}},
                                       .steps = 100'000'000,
                                       .sanitizer = {.enabled = true}})
                      .buffers[1]);
}

/// `right(k, column)` is the place of an element of B.
std::vector<u32> product_with(const auto& right) {
  std::vector<u32> all;
  for (u32 n = 0; n < kSide * kSide; ++n) {
    float sum = 0;
    for (u32 k = 0; k < kDepth; ++k)
      sum += half_number((n / kSide * kDepth) + k).second * half_number(right(k, n % kSide)).second;
    all.push_back(std::bit_cast<u32>(sum));
  }
  return all;
}

TEST(PtxWarpgroups, TritonsPipelinesMultiplyTheirMatrices) {
  EXPECT_EQ(product_by_triton("tiles", 24600), product_with([](u32 k, u32 column) { return (column * kDepth) + k; }));
  EXPECT_EQ(product_by_triton("product", 49152), product_with([](u32 k, u32 column) { return (k * kSide) + column; }));
}

TEST(PtxWarpgroups, TheSanitizerFindsWhatIsMissingInTritonsPipeline) {
  for (const auto& [deleted, why] : {std::pair{"wgmma.wait_group.sync.aligned 1;", "a data race"},
                                     {"wgmma.wait_group.sync.aligned 0;", "has not been waited for"},
                                     {"@%p1 fence.proxy.tensormap", "not released and acquired"}}) {
    EXPECT_THAT([&] { product_by_triton("tiles", 24600, deleted); }, ThrowsMessage<ptx::KernelError>(HasSubstr(why)));
  }
}

/// `%own` is the thread's number, and `%first` holds for thread 0. `%out` has 64 words, each of which is its index.
std::vector<u32> strictly(const std::string& body, u32 threads = 32) {
  ptx::Image image(R"(.global .align 128 .b8 map[128]; .shared .align 1024 .b8 tile[1024]; .shared .b64 gate;
    .entry k(.param .u64 out) {
      .reg .pred %first, %p; .reg .b32 %own, %r<4>, %a, %b, %e; .reg .b64 %out, %mine;
      ld.param.u64 %out, [out]; mov.u32 %own, %tid.x; mad.wide.u32 %mine, %own, 4, %out; setp.eq.u32 %first, %own, 0;
      )" + body + "}");
  std::vector<u32> words(64);
  std::iota(words.begin(), words.end(), 0);
  const std::string buffer = bytes_from(words);
  const ptx::Output output = ptx::emulate(image, {.kernel = "k",
                                                  .block = {threads, 1, 1},
                                                  .arguments = {{buffer}},
                                                  .steps = 10'000'000,
                                                  .sanitizer = {.enabled = true, .strict = true}});
  words = words_of(output.buffers[0]);
  for (size_t n = 0; n < words.size(); ++n)
    words[n] = without(output.trace.buffers[0][4 * n], kTaintsFormat) != 0 ? ~0U : words[n];
  return words;
}

/// `out` as 8 rows of 6 words, 32 bytes apart. A box is 8 rows of 8 words, with a swizzle of 32 bytes.
std::string with_map(const std::string& rest) {
  std::string text;
  for (const char* field : {"global_address.global.b1024.b64 [map], %out", "rank.global.b1024.b32 [map], 1",
                            "global_stride.global.b1024.b64 [map], 0, 32", "global_dim.global.b1024.b32 [map], 0, 6",
                            "global_dim.global.b1024.b32 [map], 1, 8", "elemtype.global.b1024.b32 [map], 2",
                            "swizzle_mode.global.b1024.b32 [map], 1"})
    text += fmt::format("tensormap.replace.tile.{};", field);
  for (u32 d = 0; d < 2; ++d) {
    text += fmt::format(
        "tensormap.replace.tile.box_dim.global.b1024.b32 [map], {0}, 8;"
        "tensormap.replace.tile.element_stride.global.b1024.b32 [map], {0}, 1;",
        d);
  }
  return text + R"(fence.proxy.tensormap::generic.release.gpu; fence.proxy.tensormap::generic.acquire.gpu [map], 128;
    mbarrier.init.shared.b64 [gate], 1; mbarrier.arrive.expect_tx.shared.b64 _, [gate], 256;
    cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [map, {0, -1}], [gate];
    L: mbarrier.try_wait.parity.shared.b64 %p, [gate], 0; @!%p bra L;)" +
         rest;
}

TEST(PtxTensors, ALoadSwizzlesItsBoxAndFillsWhatLiesOutside) {
  std::string copies;
  for (u32 at = 0; at < 256; at += 4)
    copies += fmt::format("ld.shared.b32 %a, [tile+{0}]; st.global.b32 [%out+{0}], %a;", at);
  const std::vector<u32> tile = strictly(with_map(copies), 1);
  auto row = [&](size_t n) { return std::span(tile).subspan(8 * n, 8); };
  EXPECT_THAT(row(0), testing::Each(0));
  EXPECT_THAT(row(2), ElementsAre(8, 9, 10, 11, 12, 13, 0, 0));
  EXPECT_THAT(row(4), ElementsAre(28, 29, 0, 0, 24, 25, 26, 27));
}

TEST(PtxTensors, AReductionLeavesOutWhatLiesOutside) {
  const std::string add = "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [map, {0, 3}], [tile];";
  const std::string wait = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;";
  auto with_short_rows = [](const std::string& rest) { return replace_all(with_map(rest), "0, 6;", "0, 4;"); };
  const std::vector<u32> sums = strictly(with_short_rows(add + wait), 1);
  EXPECT_THAT(std::span(sums).last(8), ElementsAre(56 + 24, 57 + 25, 58 + 26, 59 + 27, 60, 61, 62, 63));
  EXPECT_THROW(strictly(with_map(add + wait), 1), ptx::Unsupported) << "a GPU also changes words 6 and 7 of each row";
  for (const auto& [wrong, why] : {std::pair{add, "before its asynchronous work"},
                                   {replace_all(add, "{0, 3}", "{0, -1}") + wait, "starts before"},
                                   {replace_all(add, "{0, 3}", "{1, 3}") + wait, "misaligned"}})
    EXPECT_THAT([&] { strictly(with_short_rows(wrong), 1); }, ThrowsMessage<ptx::Fault>(HasSubstr(why)));
}

TEST(PtxMatrices, MetadataChoosesTheElementsOfASparseMatrix) {
  // All of A is 1, and each four elements of B are 1, 2, 4 and 8. The lanes of selector 0 have other metadata.
  auto with = [](const char* metadata) {
    return strictly(fmt::format(
        "mov.b32 %a, 0x01010101; mov.b32 %b, 0x08040201; and.b32 %e, %own, 2; setp.eq.u32 %p, %e, 0;"
        "selp.b32 %e, 0x44444444, {}, %p; mma.sp.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {{%r0, %r1, %r2, %r3}}, "
        "{{%a, %a}}, {{%b, %b}}, {{0, 0, 0, 0}}, %e, 1; st.global.b32 [%mine], %r0;",
        metadata));
  };
  EXPECT_EQ(with("0xeeeeeeec")[0], (7 * (4 + 8)) + 1 + 8);
  EXPECT_THAT([&] { with("0xeeeeeee5"); }, ThrowsMessage<ptx::Fault>(HasSubstr("not valid")));
}

TEST(PtxMatrices, OnlyAnExactSumOfFloatsIsCompared) {
  auto added_to = [](const char* addend) {
    return strictly(
        fmt::format("mov.b32 %a, 0x42004000; mov.b32 %b, {}; mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
                    "{{%r0, %r1, %r2, %r3}}, {{%a, %a}}, {{%a}}, {{%b, %b, %b, %b}}; st.global.b32 [%mine], %r0;",
                    addend))[0];
  };
  EXPECT_EQ(added_to("0f3f000000"), std::bit_cast<u32>((4 * (4 + 9)) + 0.5F));
  EXPECT_EQ(added_to("0f3f000001"), ~0U);
}

TEST(PtxPhases, NoOutputMayHangOnTimeOrOnAnElection) {
  const std::string open = "@%first mbarrier.init.shared.b64 [gate], 1; bar.sync 0;";
  const std::string arrive = "@%first mbarrier.arrive.shared.b64 _, [gate];";
  auto wait = [](int parity) {
    return fmt::format("{{ L: mbarrier.try_wait.parity.shared.b64 %p, [gate], {}; @!%p bra L; }}", parity);
  };
  EXPECT_NO_THROW(strictly(open + arrive + wait(0) + "bar.sync 0;" + arrive + wait(1)));
  EXPECT_NO_THROW(strictly("elect.sync _|%p, -1; @%p st.global.b32 [%out], 7;"));

  const std::vector<std::pair<std::string, const char*>> wrong{
      {open + arrive + "bar.sync 0; mbarrier.test_wait.parity.shared.b64 %p, [gate], 0;", "a single test"},
      {open + "mbarrier.arrive.shared.b64 _, [gate];", "may count for an earlier phase"},
      {open + wait(1) + "nanosleep.u32 1;" + arrive, "may miss its phase"},
      {"elect.sync _|%p, -1; @%p st.global.b32 [%out], %own;", "which lane is elected"},
      {"wgmma.fence.sync.aligned;", "lacks some of its threads"}};
  for (const auto& [body, why] : wrong) EXPECT_THAT([&] { strictly(body); }, ThrowsMessage<ptx::Fault>(HasSubstr(why)));
}

Grammar grammar_named(const std::string& name) {
  const std::vector<Grammar> all = ptx_language().grammars();
  return *std::ranges::find(all, name, &Grammar::name);
}

const std::vector<ProgramPtr>& some_pipelines() {
  static const std::vector<ProgramPtr> all = [] {
    std::vector<ProgramPtr> made(24);
    for (u64 seed = 0; seed < made.size(); ++seed) made[seed] = grammar_named("ptx-pipelines").generate(seed, {}, {});
    return made;
  }();
  return all;
}

TEST(PtxPipelines, NoFenceOrWaitCanBeLeftOut) {
  for (const char* needed : {"wgmma.fence", "wgmma.commit_group", "wgmma.wait_group", "_wait.parity", "expect_tx",
                             "generic.acquire", "barrier.cluster.wait", "setmaxnreg.dec", "global_dim"}) {
    size_t refused = 0;
    for (const ProgramPtr& program : some_pipelines()) {
      if (refused == 2 || !contains(program->text(), needed)) continue;
      std::string text;
      for (const std::string& line : split(program->text(), '\n')) text += contains(line, needed) ? "" : line + "\n";
      EXPECT_THROW((void)ptx_language().parse(text), UndefinedProgram) << needed;
      ++refused;
    }
    EXPECT_EQ(refused, 2) << needed;
  }
}

TEST(PtxPipelines, AreReducedToWhatAFailureNeeds) {
  auto fails = [](const ProgramPtr& program) { return contains(program->kernel().source, "wgmma.mma_async"); };
  ProgramPtr smallest;
  for (const ProgramPtr& program : some_pipelines()) {
    if (fails(program) && (!smallest || program->statements() < smallest->statements())) smallest = program;
  }
  const auto reduced = smallest->reduce(
      [&](std::span<const ProgramPtr> candidates, bool /*first_only*/) {
        std::vector<bool> answers;
        std::ranges::transform(candidates, std::back_inserter(answers), fails);
        return answers;
      },
      {.batch = 4, .thorough = false});
  EXPECT_LT(5 * reduced.program->statements(), 2 * smallest->statements()) << reduced.program->kernel().source;
  EXPECT_THAT(reduced.program->text(), testing::AllOf(HasSubstr("wgmma.fence"), HasSubstr("wgmma.wait_group")));
}

TEST(PtxPipelines, EachChipGetsItsOwn) {
  const Grammar grammar = grammar_named("ptx-pipelines");
  const ProgramPtr hopper = grammar.generate(1, {}, {});
  EXPECT_EQ(hopper->lacks({.arch = 90}), std::nullopt);
  EXPECT_EQ(hopper->lacks({.arch = 100}), "it needs sm_90a");
  EXPECT_EQ(grammar.generate(1, {.arch = 80}, {})->lacks({.arch = 80}), std::nullopt);
  const Kernel blackwell = grammar.generate(1, {.arch = 100}, {})->kernel();
  EXPECT_THAT(blackwell.source, HasSubstr(".target sm_100a"));
  EXPECT_THAT(blackwell.launches, IsEmpty());
}

TEST(PtxPipelines, PtxasTakesThemWithoutBeingToldTheSuffix) {
  for (const auto& [profile, arch] :
       {std::pair{"ptx-pipelines", "sm_90"}, {"ptx-blackwell", "sm_100"}, {"ptx-blackwell", "sm_120"}}) {
    const Json audit = warpsmith({"audit", "--profile", profile, "--arch", arch, "--count", "24", "--target", "compile",
                                  "--toolkit", real_toolkit(), "--json"})
                           .json();
    EXPECT_THAT(audit["objections"], IsEmpty()) << arch;
    EXPECT_EQ(audit["tools"][0]["clean"], 24) << arch;
  }
}

}  // namespace
}  // namespace warpsmith::test
