// `check` passes only what it has compared, and blames only with proof.
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/check/source_reasons.hpp"
#include "harness/check/vote.hpp"
#include "harness/model/whole_program.hpp"
#include "tests/support/checking.hpp"

namespace warpsmith::test {
namespace {

struct KnownVerdict {
  std::string name;
  std::string arguments;  ///< The first is a file of fixtures/verdicts.
  std::string verdict;
  std::string reason{};

  friend void PrintTo(const KnownVerdict& row, std::ostream* out) { *out << row.name; }
};

class Verdicts : public Checking, public testing::WithParamInterface<KnownVerdict> {};

TEST_P(Verdicts, IsRight) {
  std::vector<std::string> more = split(GetParam().arguments, ' ');
  const fs::path source = fixture("verdicts") / more[0];
  more.erase(more.begin());
  for (const auto& [option, extension] : {std::pair{"--input", ".in"}, {"--expect", ".expect"}}) {
    if (const fs::path data = fs::path(source).replace_extension(extension); fs::exists(data))
      more.insert(more.end(), {option, data});
  }
  for (std::string& word : more) word = replace_all(word, "HERE", fixture("verdicts").string());
  const Ran ran = check(source, more);
  EXPECT_THAT(ruling(ran), testing::AllOf(testing::StartsWith(GetParam().verdict), HasSubstr(GetParam().reason)))
      << ran.err;
  const std::map<std::string, int> statuses{{"no-bug", 0}, {"compiler-bug", 1}, {"source-fault", 2}, {"undecided", 3}};
  EXPECT_EQ(ran.status, statuses.at(GetParam().verdict));
}

INSTANTIATE_TEST_SUITE_P(
    Files, Verdicts,
    testing::ValuesIn(std::vector<KnownVerdict>{
        {"looks_like_address", "looks_like_address.cu --arg out", "compiler-bug"},
        {"reversed", "reversed.cu", "source-fault", "not the expected"},
        {"tiny_floats", "tiny_floats.cu", "source-fault", "not the expected"},
        {"past_parameter", "past_parameter.ptx --levels O0,O3", "source-fault", "past a parameter"},
        {"noop", "noop.cu --arg in --arg out --arg 32", "undecided", "writes to none"},
        {"usage_exit", "usage_exit.cu --levels O3", "undecided", "launches no kernel"},
        {"async_race", "async_race.cu --block 64", "source-fault", "data race"},
        {"wrong_stage", "wrong_stage.cu --block 64", "source-fault", "data race"},
        {"right_stage", "wrong_stage.cu --block 64 -D FIXED", "no-bug"},
        {"managed", "managed.cu", "source-fault", "writes past allocation 1"},
        {"extern_function", "extern.cu --levels O3,rdc", "undecided", "helper(int)"},
        {"child_launch", "child_launch.cu --kernel k --levels O3,rdc", "undecided", "cannot build it without"},
        {"fast_pow", "fast_pow.cu --flag=--use_fast_math --block 1", "undecided", "the domain"},
        {"no_clobber", "no_clobber.cu --block 1", "undecided", "does not say so"},
        {"in_place", "in_place.cu --arg out:u8:HERE/in_place.txt", "no-bug"},
        {"prints_words", "prints_words.cu", "compiler-bug"},
        {"struct_ptr", "struct_ptr.cu", "no-bug"},
        {"thrust", "thrust.cu --levels O3", "no-bug"}}),
    testing::PrintToStringParamName());

using CheckProof = Checking;

TEST_F(CheckProof, ABuildStampIsNoBug) {
  // Two builds of the file itself may fall within one second, so the difference is planted.
  const ScopedVariable real("FAKE_NVRTC_REAL", build_prefix() / "lib/libnvrtc.so.13");
  const ScopedVariable plant("FAKE_NVRTC_PLANT", "ld.global.u32=ld.global.u8");
  file("stamp.h", read_file(fixture("verdicts/buildstamp.cu")));
  std::string words;
  for (int i = 0; i < 32; ++i) words += "0x1234 ";
  const Ran ran =
      check(file("k.cu", "#include \"stamp.h\"\n"), {"--toolkit", fake("libnvrtc.so"), "--input", file("in", words)});
  EXPECT_THAT(ruling(ran), is("undecided", "__TIME__")) << ran.err;
}

TEST_F(CheckProof, ACrashAtAKnownAddressWithAnotherCauseIsABugOfItsOwn) {
  const fs::path known = fs::path(WARPSMITH_SOURCE_DIR) / "crashes/compiler-crash-pair-min-max-e042bb";
  Bug other = load_bug(known);
  other.report.signature = {};
  other.report.subject = {.source = read_file(fixture("verdicts/other_crash.cu")), .kernel = "k"};
  other = make_bug(other.report);
  save_bug(at(other.id), other, {});
  EXPECT_EQ(warpsmith({"group", known, at(other.id), "--json"}).json()["findings"].size(), 2);
}

TEST_F(CheckProof, AsynchronousWorkMatricesAndClustersAreChecked) {
  const Ran ran =
      run({"env", "JOBS=2", fs::path(WARPSMITH_SOURCE_DIR) / "scripts/check-ordinary", program_folder() / "warpsmith",
           "double_buffer|bulk_|producer_|warp_product|shared_tiles|cluster_|_fast", "--target", "ptx", "--toolkit",
           real_toolkit(), "--levels", "O3"});
  EXPECT_THAT(ran.out, HasSubstr("19 checks, 0 false, 0 undecided"));
}

TEST_F(CheckProof, ABulkCopyNeedsAProxyFenceAndABarrierMustBeSetUpAndComplete) {
  auto changed = [&](const char* name, const char* text, const char* instead) {
    const fs::path source = file("k.cu", replace_all(read_file(fixture("ordinary") / name), text, instead));
    return ruling(check(source, {"--block", "128"}));
  };
  EXPECT_THAT(changed("bulk_store.cu", "fence.proxy.async;", ""), is("source-fault", "no fence.proxy.async"));
  EXPECT_THAT(changed("bulk_load.cu", "mbarrier.init.shared::cta.b64 [%0], 1;", ""),
              is("source-fault", "not initialized"));
  EXPECT_THAT(changed("bulk_load.cu", "[%0], 1024;", "[%0], 2048;"), is("source-fault", "nothing completes"));
}

TEST_F(CheckProof, AValueThatLooksLikeTheFillIsSet) {
  EXPECT_EQ(
      ruling(check(kernel("((unsigned long long*)out)[t] = __shfl_sync(~0u, 0xcdcdcdcdcdcdcdcdull + in[t], 0);"))),
      "no-bug");
}

TEST_F(CheckProof, OnlyATimeItselfMayDiffer) {
  auto printed = [](const std::string& line) { return program_output(line, 0).buffers[0]; };
  EXPECT_EQ(printed("sum=41 time=3 ms"), printed("sum=41 time=12.5 ms"));
  EXPECT_EQ(printed("copy:   9.5 GB/s, 7 rows"), printed("copy: 119.5 GB/s, 7 rows"));
  EXPECT_EQ(printed("Elapsed (ms): 0.25"), printed("Elapsed (ms): 1e-3"));
  for (const char* line : {"sum={} time=3 ms", "took 2 s for {} rows", "sum {} ms 3", "lifetime={}", "{} s=5"})
    EXPECT_NE(printed(fmt::format(fmt::runtime(line), 41)), printed(fmt::format(fmt::runtime(line), 42))) << line;
  std::vector<std::string> sed{"sed", "-E", file("lines", "sum=41 time=3 ms\ncopy:   9.5 GB/s, 7 rows\n")};
  for (const auto& [pattern, instead] : kPrintedTimes)
    sed.insert(sed.end(), {"-e", fmt::format("s#{}#{}#g", pattern, instead)});
  EXPECT_EQ(run(sed).out, printed(read_file(at("lines")))) << "as in repro.sh";
}

TEST_F(CheckProof, AWrongSumBesideATimeIsNoPass) {
  const fs::path source = file("main.cu", R"(#include <stdio.h>
__global__ void k(int* p) { *p = 41; }
int main() { int* p; cudaMallocManaged(&p, 4); k<<<1, 1>>>(p); cudaDeviceSynchronize(); printf("sum=%d time=3 ms\n", *p); })");
  EXPECT_THAT(ruling(check(source, {"--levels", "O3", "--expect", file("e", "sum=42 time=3 ms")})),
              is("source-fault", "sum=42"));
  EXPECT_EQ(ruling(check(source, {"--levels", "O3", "--expect", file("e", "sum=41 time=9 ms")})), "no-bug");
}

TEST(StrictAssembly, GetsAClobberWhereItTouchesMemory) {
  EXPECT_EQ(with_strict_assembly(R"(asm("ld.u32 %0, [%1];" : "=r"(a[b ? 0 : 1]) : "l"(p));)"),
            R"(asm volatile("ld.u32 %0, [%1];" : "=r"(a[b ? 0 : 1]) : "l"(p): "memory");)");
  for (const char* same : {R"(asm("add.u32 %0, 1, 2;" : "=r"(a));)",
                           R"(asm volatile("st.u32 [%0], 1;" :: "l"(p) : "memory");)", "asm(", "asm"})
    EXPECT_EQ(with_strict_assembly(same), same);
}

}  // namespace
}  // namespace warpsmith::test
