#include "harness/model/message.hpp"
#include "harness/report/report_files.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/support/privacy.hpp"
#include "harness/triage/same_bug.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

Bug stored() { return load_bug(fixture("formats/finding-1")); }

TEST(FindingFiles, OpenFormat1) {
  const Bug finding = stored();
  EXPECT_EQ(finding.report.failure.kind, Kind::WrongOutput);
  EXPECT_EQ(finding.report.setup.toolkit, "13.0.88");
  EXPECT_EQ(stage_of(finding.report), "ptxas");
  ASSERT_TRUE(finding.report.subject.program);
  EXPECT_EQ(try_case(*finding.report.subject.program)->expected[0].buffers, finding.report.subject.expected[0].buffers);
  EXPECT_EQ(compare(finding.report.subject.expected[0], finding.report.actual[0])->actual,
            finding.report.mismatch->actual);
}

TEST(FindingFiles, OpenFormat2) {
  const Bug finding = load_bug(fixture("formats/finding-2"));
  EXPECT_EQ(compiler_label(finding.report.setup), "clang 22.1.0 with CUDA 13.0.88");
  EXPECT_EQ(stage_of(finding.report), "LLVM");
  EXPECT_EQ(finding.report.blame.pass, "nvptx-isel");
  const FileSet files = bug_files(finding);
  EXPECT_TRUE(files.contains(kIrFile));
  EXPECT_EQ(Json::parse(files.at("finding.json"))["format"], 2);
  EXPECT_EQ(Json::parse(bug_files(stored()).at("finding.json"))["format"], 1);
}

TEST(FindingFiles, RoundTrip) {
  const TemporaryFolder folder;
  Bug finding = stored();
  finding.report.subject.expected[0].tolerances = {{0, 0, INFINITY}};
  save_bug(folder.path() / "f", finding, report_files(finding));
  EXPECT_EQ(bug_files(load_bug(folder.path() / "f")), bug_files(finding));
  EXPECT_EQ(report_files(load_bug(folder.path() / "f")), report_files(finding));
  EXPECT_THAT(finding_folders(folder.path()), ElementsAre(folder.path() / "f"));
}

TEST(FindingFiles, KeepWhatOnlyAUsersSourceHas) {
  const TemporaryFolder folder;
  auto reopened = [&](const Bug& finding) {
    save_bug(folder.path() / "f", finding, {});
    EXPECT_EQ(Json::parse(read_file(folder.path() / "f/finding.json"))["format"], 2);
    return load_bug(folder.path() / "f").report.subject;
  };
  Bug finding = stored();
  Case& subject = finding.report.subject;
  subject.program.reset();
  subject.launches[0].grid_yz = {2, 3};
  const u32 output = finding.report.mismatch->argument;
  subject.expected[0].open = {{output, 4, 3}};
  const Case kernel = reopened(finding);
  EXPECT_THAT(kernel.launches[0].grid_yz, ElementsAre(2, 3));
  EXPECT_THAT(kernel.expected[0].open, ElementsAre(testing::FieldsAre(output, 4, 3)));

  subject = {.source = "", .kernel = "main", .launches = {program_launch()}, .whole_program = true};
  subject.set_files({"int f();\nint main() { return f(); }\n", "int f() { return 0; }\n"});
  subject.expected = {{.buffers = program_output("sum 7\n", 0).buffers, .lines = true}};
  finding.report.actual = {program_output("sum 8\n", 1)};
  finding.report.mismatch = compare(subject.expected[0], finding.report.actual[0]);
  const Case program = reopened(finding);
  EXPECT_TRUE(program.whole_program && program.expected[0].lines);
  EXPECT_EQ(program.files(), subject.files());
  EXPECT_EQ(program.expected[0].buffers, subject.expected[0].buffers);
}

TEST(FindingFiles, DamageIsNamed) {
  const TemporaryFolder folder;
  for (const auto& [from, to, why] : {std::tuple{"\"format\": 1", "\"format\": 99", "use a newer one"},
                                      {"\"id\": \"", "\"id\": \"../", "is no name"},
                                      {"\"argument\": ", "\"argument\": 9", "do not belong together"},
                                      {"{", "[", "damaged"}}) {
    FileSet files = bug_files(stored());
    files["finding.json"] = replace_all(files["finding.json"], from, to);
    write_folder(folder.path() / "f", files);
    EXPECT_THAT([&] { load_bug(folder.path() / "f"); }, ThrowsMessage<UsageError>(HasSubstr(why)));
  }
}

TEST(Report, HasWhatAMaintainerAsksFor) {
  const Bug finding = stored();
  for (Tracker tracker : {Tracker::GitHub, Tracker::Nvidia, Tracker::Jira}) {
    const std::string text = report_text(finding, tracker);
    for (const char* part : {"Steps to reproduce", "nvcc -arch=sm_90", "expected 0x", "H200", "580.", "Workarounds",
                             "3 of 3", "racecheck"}) {
      EXPECT_THAT(text, HasSubstr(part));
    }
  }
}

TEST(Report, KeepsHostileTextAsText) {
  Bug finding = stored();
  finding.report.failure = {Kind::CompilerCrash, "O3", "<img src=x> | {color} @all $(reboot) \\"};
  finding.report.mismatch.reset();
  finding.report.log = "```\n# heading\n{noformat}";
  finding.report.subject.source += "// )cuda\" @main@\n";
  finding.report.options.emplace_back("-D'; reboot; '");
  const FileSet files = report_files(finding);
  EXPECT_THAT(files.at("report.md"), HasSubstr("\\<img src=x\\> \\|"));
  EXPECT_THAT(files.at("report.md"), HasSubstr("````text\n```\n# heading"));
  EXPECT_THAT(files.at("report.md"), Not(HasSubstr("@all")));
  EXPECT_THAT(report_text(finding, Tracker::Jira), Not(HasSubstr("{color}")));
  EXPECT_THAT(files.at("repro.sh"), HasSubstr(shell_quote(finding.report.options.back())));
  EXPECT_THAT(files.at("repro.sh"), Not(HasSubstr("$(reboot)")));
  EXPECT_THAT(files.at("repro.cu"), Not(HasSubstr("\\\n")));
  EXPECT_THAT(files.at("repro_nvrtc.cpp"), HasSubstr("// )cuda\" @main@\n)cuda0\";"));
}

TEST(Privacy, RemovesPathsAndNames) {
  const ScopedVariable user("USER", "ada");
  const ScopedVariable home("HOME", "/Users/Ada L");
  EXPECT_EQ(scrub("/Users/Ada L/src/k.cu(3): ada ran /opt/cuda/bin/nvcc on a/b, adapted"),
            "k.cu(3): USER ran nvcc on a/b, adapted");
}

Bug with_trigger(const std::string& trigger, Traits more_cures = {}) {
  more_cures.insert(trigger);
  return {.signature = {.cures = more_cures, .triggers = {trigger}}, .report = {.failure = {Kind::WrongOutput, "O3"}}};
}

TEST(Grouping, JoinsWhatOneCureExplains) {
  EXPECT_TRUE(same_bug(with_trigger("neg>narrow"), with_trigger("narrow>mul_wide", {"neg>narrow"})));
  EXPECT_TRUE(same_bug(with_trigger("permute>narrow"), with_trigger("permute>mul24")));
}

TEST(Grouping, AMessageIsTheSameWithAndWithoutItsPlace) {
  for (const char* place : {"", "kernel.cu(3) ", "kernel.cu(12): "})
    EXPECT_EQ(normalize_message(std::string(place) + "Error: unsupported operation"), "Error: unsupported operation");
}

TEST(Grouping, APairIsOneBugInEitherWidth) {
  EXPECT_TRUE(same_bug(with_trigger("neg>narrow"), with_trigger("neg64>narrow")));
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("neg64>saturate")));
  EXPECT_FALSE(same_bug(with_trigger("add>compare"), with_trigger("add64>compare64")));
}

TEST(Grouping, OnlyBentControlFlowJoinsKindsOfFailure) {
  auto joined = [](Kind kind, const std::string& trigger) {
    Bug other = with_trigger(trigger);
    other.report.failure.kind = kind;
    return same_bug(with_trigger(trigger), other);
  };
  EXPECT_TRUE(joined(Kind::KernelHang, "goto-into-loop"));
  EXPECT_TRUE(joined(Kind::DeviceFault, "recursion"));
  EXPECT_FALSE(joined(Kind::CompilerHang, "goto-into-loop"));
  EXPECT_FALSE(joined(Kind::KernelHang, "neg>narrow"));
}

TEST(Grouping, AProgramWithTwoCuresDoesNotJoinTwoBugs) {
  const Bug negation = with_trigger("neg>narrow");
  const Bug recursion = with_trigger("recursion");
  for (const auto& [second, third] : {std::pair{negation, recursion}, {recursion, negation}}) {
    Bug group = with_trigger("recursion", {"neg>narrow"});
    ASSERT_TRUE(same_bug(group, second));
    widen(group.signature, second.signature);
    EXPECT_TRUE(same_bug(group, second));
    EXPECT_FALSE(same_bug(group, third));
  }
}

TEST(Grouping, ACureThatMostProgramsHaveJoinsOnlyCoresOfTheSameMake) {
  Bug one = with_trigger("add>compare");
  one.signature.traits = {"add", "compare", "local-array", "loop"};
  Bug other = one;
  EXPECT_TRUE(same_bug(one, other));
  other.signature.traits.insert("logic");
  EXPECT_FALSE(same_bug(one, other));
}

TEST(Grouping, BugsOfALoopPassGoByTheirConstructs) {
  auto in_loop = [](const std::string& trigger, const Traits& more) {
    Bug finding = with_trigger(trigger, more);
    finding.signature.cures.insert("add>compare");
    finding.signature.traits = {"loop", trigger};
    return finding;
  };
  EXPECT_TRUE(same_bug(in_loop("mul24", {"local-array"}), in_loop("add64", {"local-array", "branch", "loop"})));
  EXPECT_FALSE(same_bug(in_loop("mul24", {"local-array"}), in_loop("add64", {"local-array", "union"})));
  EXPECT_FALSE(same_bug(in_loop("mul24", {"loop"}), in_loop("bfe", {"loop"})));
}

TEST(Grouping, AConstructThatOneBugCouldNotHideKeepsNoLoopBugsApart) {
  Bug stored = with_trigger("mul24", {"add>compare", "local-array"});
  Bug fresh = with_trigger("add64", {"add>compare", "local-array", "struct"});
  stored.signature.traits = fresh.signature.traits = {"loop"};
  EXPECT_FALSE(same_bug(stored, fresh));
  stored.signature.untried = {"struct"};
  EXPECT_TRUE(same_bug(stored, fresh));
}

TEST(Grouping, AFurtherReductionKeepsTheTriggersOfTheOtherSamples) {
  Signature signature{.triggers = {"neg>narrow", "neg64>narrow"}};
  renew(signature, with_trigger("neg>saturate").signature);
  EXPECT_THAT(signature.triggers, ElementsAre("neg>saturate", "neg>narrow", "neg64>narrow"));
  renew(signature, {});
  EXPECT_EQ(signature.triggers.size(), 3);
}

TEST(FindingFiles, EveryStateReadsBackFromItsWords) {
  for (const Cell& cell :
       {Cell::passed(), Cell::not_tried("a: b; c"), Cell::failing(Kind::KernelHang),
        Cell::failing(Kind::CompilerCrash, "ok"), Cell{.state = Cell::State::Compiles, .detail = "not launched: 701"}})
    EXPECT_EQ(read_cell(cell.text()), cell);
  const Verification earlier = read_verification(text_of({Verification::State::Unverified, "no GPU", "nvcc 13.0.88"}));
  EXPECT_EQ(std::tuple(earlier.state, earlier.why_not, earlier.shown_with),
            std::tuple(Verification::State::Unverified, "no GPU", "nvcc 13.0.88"));
  for (const char* stage : {"", "ptxas", "NVVM", "probably NVVM", "front end", "probably front end or NVVM",
                            "NVVM or ptxas", "host compiler"}) {
    Sample sample;
    read_stage(stage, sample);
    EXPECT_EQ(stage_of(sample), stage);
  }
  EXPECT_THROW(read_cell("fine"), UsageError);
}

TEST(Grouping, KeepsApartOtherUsesOfTheSameOperation) {
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("neg>min_max")));
  EXPECT_FALSE(same_bug(with_trigger("mul_hi>add64"), with_trigger("neg>mul_hi")));
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("packed_add2>neg", {"neg>narrow"})));
  EXPECT_FALSE(same_bug(with_trigger("mul_hi>add64"), with_trigger("mul_hi>add", {"loop"})));
  Bug unoptimized = with_trigger("mul_hi>add64");
  unoptimized.signature.fails_unoptimized = true;
  EXPECT_FALSE(same_bug(with_trigger("mul_hi>add64"), unoptimized));
}

}  // namespace
}  // namespace warpsmith::test
