// `warpsmith check` on programs with their own main: arguments and files, and builds that share a host pass.
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/check/program.hpp"
#include "harness/check/publish.hpp"
#include "harness/lab/lab.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/report/report_files.hpp"
#include "tests/support/checking.hpp"

namespace warpsmith::test {
namespace {

using CheckProgram = Checking;

/// The fake driver lets a program run. This one goes wrong at the level `jit`, but only with its argument and its file.
TEST_F(CheckProgram, ItGetsItsArgumentsAndFilesAndItsFindingNamesRemedies) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const fs::path data = file("numbers.txt", "20\n");
  const fs::path source = file("main.cu", R"(#include <stdio.h>
__global__ void k() {}
int main(int count, char** words) {
  int n = 0;
  FILE* in = count == 3 ? fopen(words[1], "r") : nullptr;
  if (!in || fscanf(in, "%d", &n) != 1) return 9;
  fclose(in);
  printf("%s %d\n", words[2], n + (getenv("CUDA_FORCE_PTX_JIT") ? 1 : 0));
})");
  const Ran ran = warpsmith({"check", source, "--target", "gpu", "--levels", "O3,jit", "--toolkit", real_toolkit(),
                             "--json", "--file", data, "--", data, "--two words"});
  ASSERT_EQ(ruling(ran), "compiler-bug") << ran.err;
  EXPECT_THAT(ran.json()["levels"][1].dump(), HasSubstr("--two words 21"));
  const Json nearest = ran.json()["findings"][0]["nearest"];
  ASSERT_THAT(nearest, Not(IsEmpty()));
  const Blame blame =
      load_bug(fs::path(WARPSMITH_SOURCE_DIR) / "crashes" / nearest[0]["id"].get<std::string>()).report.blame;
  EXPECT_EQ(nearest[0]["workarounds"], Json(blame.workarounds));
  for (const std::string version : nearest[0]["right_with"]) EXPECT_TRUE(is_ok(blame.toolkits, version));
}

TEST_F(CheckProgram, AFindingAndItsReproducerHaveTheArgumentsAndFiles) {
  Bug bug = load_bug(fixture("formats/finding-4"));
  Sample& sample = bug.report;
  sample.in_ptx = nullptr;
  sample.failure = {Kind::WrongOutput, "O3"};
  sample.setup.compiler = "nvcc";
  const UserProgram program{{}, {"in/report.bin", "a b"}, {{"in/report.bin", std::string("\0\xff", 2)}}};
  sample.subject = {.source = "int main() {}\n",
                    .kernel = "main",
                    .launches = {program_launch()},
                    .expected = {{.buffers = program_output("7\n", 0).buffers, .lines = true}},
                    .origin = program};
  sample.actual = {program_output("8\n", 0)};
  sample.mismatch = compare(sample.subject.expected[0], sample.actual[0]);
  save_bug(at("finding"), bug, report_files(bug));
  const Sample read = load_bug(at("finding")).report;
  EXPECT_EQ(std::get<UserProgram>(read.subject.origin).arguments, program.arguments);
  EXPECT_EQ(std::get<UserProgram>(read.subject.origin).data, program.data);
  EXPECT_THAT(read_file(at("finding/repro.sh")), HasSubstr("./program in/report.bin 'a b'"));
  EXPECT_THAT(private_parts(read, read), testing::IsSupersetOf({HasSubstr("'a b'"), HasSubstr("file in/report.bin")}));

  write_file(at("finding/finding.json"), replace_all(read_file(at("finding/finding.json")), "in/report", "../report"));
  EXPECT_THAT([&] { load_bug(at("finding")); }, ThrowsMessage<UsageError>(HasSubstr("no path of a data file")));
}

TEST_F(CheckProgram, AKernelTakesNoArgumentsOfAProgram) {
  EXPECT_THAT(warpsmith({"check", kernel("out[t] = t;"), "--target", "ptx", "--", "7"}).err, HasSubstr("takes --arg"));
}

TEST_F(CheckProgram, EachLevelHasItsOwnDeviceCodeOnOneHostPass) {
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile", .compiler = "nvcc", .toolkit = "13.0"});
  const Case subject{.source =
                         "namespace { __global__ void k(int* p) { *p = *p * 3 + 1; } }\n"
                         "int main() { k<<<1, 1>>>(nullptr); }\n",
                     .kernel = "main",
                     .origin = UserProgram{}};
  auto build = [&](const char* level) {
    return lab.build(make_unit({&subject}), lab.compiler().level(level), {.build = {.share_host_pass = true}});
  };
  const Build host = build("debug");
  ASSERT_EQ(host.device_code.size(), 1);
  for (const char* level : {"O0", "O3"}) {
    const Build own = build(level);
    ASSERT_EQ(own.device_code.size(), 1);
    EXPECT_EQ(own.code.cubin.size(), host.code.cubin.size());
    EXPECT_EQ(own.code.cubin.find(own.device_code[0].image), host.code.cubin.find(host.device_code[0].image));
    EXPECT_THAT(own.code.ptx, HasSubstr(host.device_code[0].id)) << "the host's code asks for the kernel by that name";
  }
  EXPECT_EQ(build("O2").machine_code, build("O3").machine_code);
  EXPECT_NE(build("O0").machine_code, build("O3").machine_code);
}

TEST_F(CheckProgram, ALevelThatTheToolkitCannotBuildIsLeftOut) {
  Sandbox sandbox;
  // nvcc takes this flag only for code that is not relocatable.
  const Lab lab = Lab(sandbox, {.target = "compile", .compiler = "nvcc", .toolkit = "13.0"}).with_flags({"-ewp"});
  const Case subject{.source = "int main() {}\n", .kernel = "main", .origin = UserProgram{}};
  std::vector<std::string> notes;
  const std::vector<Outcome> outcomes =
      run_program(lab, subject, lab.compiler().parse_levels("debug,rdc"), false, {}, notes);
  EXPECT_THAT(outcomes, ElementsAre(testing::Field(&Outcome::level, "debug")));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("at level rdc")));
}

}  // namespace
}  // namespace warpsmith::test
