// Arguments, input files and the small commands.
#include "harness/languages/profile_file.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/words.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

void expect_error(const std::vector<std::string>& arguments, int status, const std::string& why) {
  const Ran ran = warpsmith(arguments);
  EXPECT_EQ(ran.status, status) << arguments.back();
  EXPECT_THAT(ran.err, HasSubstr(why));
  EXPECT_THAT(ran.out, IsEmpty());
}

TEST(Cli, BadUsageIsStatus2AndNamesTheCause) {
  expect_error({"frobnicate"}, 2, "no command \"frobnicate\"");
  expect_error({"run", "--time", "soon"}, 2, "such as 90s");
  expect_error({"run", "--count", "-1"}, 2, "whole number");
  expect_error({"run", "--levels", "O0,O4"}, 2, "no level \"O4\"");
  expect_error({"run", "--target", "tpu"}, 2, "no target \"tpu\"");
  expect_error({"run", "--profile", "nope"}, 2, "atomics");
  expect_error({"run", "--arch", "hopper"}, 2, "like sm_90");
  expect_error({"run", "--target", "compile", "--arch", "sm_99"}, 2, "cannot build for sm_99");
  expect_error({"run", "--known", "/no/such/folder"}, 2, "is no folder");
  expect_error({"generate"}, 2, "--seed");
  expect_error({"check", "/no/such.cu"}, 2, "cannot read /no/such.cu");
  expect_error({"check", fixture("known-bugs/negated_max.cu"), "--kernel", "other"}, 2, "no kernel named other");
  expect_error({"reduce", fixture("")}, 2, "is no finding");
  expect_error({"toolkits", "add", "13; reboot"}, 2, "is no version");
}

TEST(Cli, WhatTheMachineCannotDoIsStatus3) {
  const ScopedVariable no_driver("WARPSMITH_DRIVER", "/no/libcuda.so");
  expect_error({"run", "--target", "gpu"}, 3, "the gpu target cannot run here");
  expect_error({"run", "--toolkit", "9.9"}, 3, "toolkits add 9.9");
  expect_error({"run", "--toolkit", fixture("planted.toml")}, 3, "no working NVRTC");
}

TEST(Cli, AutoFallsBackAndSaysWhatGoesUnchecked) {
  const ScopedVariable no_driver("WARPSMITH_DRIVER", "/no/libcuda.so");
  const Ran ran = warpsmith({"doctor", "--json"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.json()["target"], "ptx");
  EXPECT_THAT(ran.out, HasSubstr("wrong code from ptxas cannot be found"));
}

TEST(Cli, AnAuditThatCanAskNobodyDoesNotPass) {
  const Ran ran = warpsmith({"audit", "--count", "1", "--no-host", "--target", "compile"});
  EXPECT_EQ(ran.status, kExitMachine);
  EXPECT_THAT(ran.err, HasSubstr("compute-sanitizer"));
}

TEST(Cli, GenerateWritesBothFormsAndAuditReadsThem) {
  const TemporaryFolder folder;
  for (const char* form : {"cuda", "program"})
    EXPECT_EQ(warpsmith({"generate", "--seed", "5", "--count", "2", "--emit", form, "--out", folder.path()}).status, 0);
  EXPECT_EQ(read_file(folder.path() / "6.cu"), warpsmith({"generate", "--seed", "6"}).out);
  const Json audit = warpsmith({"audit", folder.path(), "--races", "--target", "compile", "--json"}).json();
  EXPECT_EQ(audit["tools"][0]["clean"], 2);
  EXPECT_EQ(audit["tools"][1]["clean"], 2);
}

TEST(Cli, BenchReportsBothWays) {
  const Json result = warpsmith({"bench", "--time", "0.1s", "--liveness", "20", "--target", "compile", "--toolkit",
                                 fake("libnvrtc.so"), "--json"})
                          .json();
  EXPECT_GT(result["kernels_per_second"], 0);
  EXPECT_GT(result["baseline_kernels_per_second"], 0);
}

TEST(Toolkits, AreFoundInCondaAndPipAndCanBeAdded) {
  const TemporaryFolder folder;
  const fs::path pip = folder.path() / "venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib";
  // The fake takes its version from the folder that it really is in.
  for (const auto& [version, link] : {std::pair{"10.1.1", pip}, {"10.2.1", folder.path() / "conda/lib"}}) {
    make_folder(link);
    make_folder(folder.path() / version);
    fs::copy(fake("libnvrtc.so"), folder.path() / version);
    fs::create_symlink(folder.path() / version / "libnvrtc.so", link / "libnvrtc.so.10");
  }
  make_folder(folder.path() / "bin");
  write_file(folder.path() / "bin/micromamba",
             "#!/bin/sh\necho \"$@\" | grep -q 'conda-forge cuda-nvrtc=13.0$' || exit 1\nmkdir -p \"$6/lib\" && cp " +
                 shell_quote(fake("libnvrtc.so").string()) + " \"$6/lib\"\n");
  const ScopedVariable path("PATH", (folder.path() / "bin").string() + ":" + environment("PATH"));
  const ScopedVariable cache("WARPSMITH_CACHE", folder.path() / "cache");
  const ScopedVariable venv("VIRTUAL_ENV", folder.path() / "venv");
  const ScopedVariable conda("CONDA_PREFIX", folder.path() / "conda");
  const Ran added = warpsmith({"toolkits", "add", "13.0"});
  EXPECT_EQ(added.status, 0);
  EXPECT_THAT(added.err, HasSubstr("has no headers, no CCCL, no nvcc, no ptxas, no nvJitLink"));
  expect_error({"toolkits", "add", "99.0"}, 3, "could not install");
  const std::string list = warpsmith({"toolkits", "list"}).out;
  for (const char* line : {"10.1.1     pip", "10.2.1     conda", "13.0.1     added", "13.0.88"})
    EXPECT_THAT(list, HasSubstr(line));
}

TEST(Profiles, AFileSetsWeights) {
  const Profile profile =
      parse_profile("base = 'atomics'\nstatements = 50\n[features]\ngoto = 2.5\n[operations]\nmul_hi = 0\n", "p.toml");
  EXPECT_EQ(profile.statements, 50);
  EXPECT_EQ(profile.features[static_cast<size_t>(Feature::Goto)], 250);
  EXPECT_EQ(profile.features[static_cast<size_t>(Feature::Atomic)],
            find_profile("atomics")->features[static_cast<size_t>(Feature::Atomic)]);
  for (const Case& c : ProfileMix(fixture("planted.toml")).cases(0, 50, {})) {
    for (const char* off : {"__clz", "float", "asm("}) EXPECT_THAT(c.source, Not(HasSubstr(off)));
  }
}

TEST(Profiles, AWrongKeyOrValueIsNamedWithItsLine) {
  for (const auto& [text, why] : std::vector<std::pair<const char*, const char*>>{
           {"\nstatments = 3", "p.toml, line 2: there is no key \"statments\""},
           {"", "sets nothing"},
           {"statements = 0", "from 1 to 200"},
           {"statements = 2.5", "whole number"},
           {"base = 'x'", "base must be one of"},
           {"features = 1", "must be a table"},
           {"[features]\ngotos = 1", "no feature \"gotos\""},
           {"[features]\ngoto = -1", "from 0 to 100"},
           {"[features]\ngoto = nan", "from 0 to 100"},
           {"[features]\ngoto = 'high'", "must be a number"},
           {"[operations]\nmulhi = 1", "no operation"},
           {"[features", "line 1"}}) {
    EXPECT_THAT([&] { parse_profile(text, "p.toml"); }, ThrowsMessage<UsageError>(HasSubstr(why)));
  }
}

TEST(Words, AreReadAsPeopleWriteThem) {
  EXPECT_THAT(words_of(parse_words("\xef\xbb\xbf# inputs\r\n0x1F, 2u;\t-1\r\n\r\n0", "f")), ElementsAre(31, 2, ~0U, 0));
  for (const char* bad : {"1\n0x100000000", "1\n1.5", "1\nff", "1\n010"}) {
    EXPECT_THAT([&] { parse_words(bad, "f"); }, ThrowsMessage<UsageError>(HasSubstr("f, line 2")));
  }
}

TEST(Durations, AreReadAndWritten) {
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  EXPECT_EQ(parse_duration("0.5d"), 43200);
  for (const char* bad : {"", "0", "-1s", "1h30", "5ms", "inf", "h"}) EXPECT_FALSE(parse_duration(bad)) << bad;
  EXPECT_EQ(format_duration(3725), "1h02m");
}

}  // namespace
}  // namespace warpsmith::test
