#include "harness/bugs/bug_index.hpp"
#include "harness/feedback/suspect_lines.hpp"
#include "harness/grouping/proof.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/report/report_files.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/unicode.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/evidence.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

Bug stored() { return load_bug(fixture("formats/finding-1")); }

TEST(FindingFiles, OpenFormat1) {
  const Bug finding = stored();
  EXPECT_EQ(finding.report.failure.kind, Kind::WrongOutput);
  EXPECT_EQ(finding.report.setup.toolkit, "13.0.88");
  EXPECT_EQ(stage_of(finding.report), "ptxas");
  ASSERT_TRUE(finding.report.subject.program());
  EXPECT_EQ(try_case(tree_of(finding.report.subject))->expected[0].buffers, finding.report.subject.expected[0].buffers);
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
  EXPECT_EQ(Json::parse(files.at("finding.json"))["format"], kFindingFormat);
  EXPECT_EQ(Json::parse(bug_files(stored()).at("finding.json"))["format"], kFindingFormat);
}

TEST(FindingFiles, OpenFormat3) {
  const Bug finding = load_bug(fixture("formats/finding-3"));
  EXPECT_EQ(stage_of(finding.report), "header");
  EXPECT_THAT(finding.report.blame.header, HasSubstr("device_atomic_functions.hpp"));
  EXPECT_EQ(Json::parse(bug_files(finding).at("finding.json"))["format"], kFindingFormat);
}

TEST(FindingFiles, OfFormatFourOpenWithTheirPtx) {
  const Bug finding = load_bug(fixture("formats/finding-4"));
  ASSERT_TRUE(finding.report.in_ptx);
  EXPECT_THAT(finding.report.in_ptx->subject.source, HasSubstr("lop3.b32"));
  EXPECT_THAT(report_files(finding).at("report.md"), HasSubstr("ptxas -arch=sm_90 -O3 kernel.ptx"));
  EXPECT_TRUE(report_files(finding).contains("ptx/repro.sh"));
}

TEST(FindingFiles, AnIndexOfFormatOneOpens) {
  const BugIndex index = read_index(fixture("formats/index-1.json"));
  ASSERT_EQ(index.size(), 1);
  EXPECT_EQ(index[0].id, "compiler-crash-lop3-00f203");
  ASSERT_EQ(index[0].samples.size(), 2);
  EXPECT_TRUE(same_cause(index[0].samples[1], evidence_of(*load_bug(fixture("formats/finding-4")).report.in_ptx)));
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
    EXPECT_EQ(Json::parse(read_file(folder.path() / "f/finding.json"))["format"], kFindingFormat);
    return load_bug(folder.path() / "f").report.subject;
  };
  Bug finding = stored();
  Case& subject = finding.report.subject;
  subject.origin = UserKernel{};
  subject.launches[0].grid_yz = {2, 3};
  const u32 output = finding.report.mismatch->argument;
  subject.expected[0].open = {{output, 4, 3}};
  const Case kernel = reopened(finding);
  EXPECT_THAT(kernel.launches[0].grid_yz, ElementsAre(2, 3));
  EXPECT_THAT(kernel.expected[0].open, ElementsAre(testing::FieldsAre(output, 4, 3)));

  subject = {.source = "", .kernel = "main", .launches = {program_launch()}, .origin = UserProgram{}};
  subject.set_files({"int f();\nint main() { return f(); }\n", "int f() { return 0; }\n"});
  subject.expected = {{.buffers = program_output("sum 7\n", 0).buffers, .lines = true}};
  finding.report.actual = {program_output("sum 8\n", 1)};
  finding.report.mismatch = compare(subject.expected[0], finding.report.actual[0]);
  const Case program = reopened(finding);
  EXPECT_TRUE(program.is<UserProgram>() && program.expected[0].lines);
  EXPECT_EQ(program.files(), subject.files());
  EXPECT_EQ(program.expected[0].buffers, subject.expected[0].buffers);
}

TEST(FindingFiles, DamageIsNamed) {
  const TemporaryFolder folder;
  for (const auto& [from, to, why] : {std::tuple{"\"format\": 4", "\"format\": 99", "use a newer one"},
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
    for (const char* part : {"Steps to reproduce", "nvcc -arch=sm_90", "k<<<1, ", "= 0x80000000", "H200", "580.",
                             "Workarounds", "3 of 3", "racecheck"}) {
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

Bug from_catalogue(const std::string& id) { return load_bug(fs::path(WARPSMITH_SOURCE_DIR) / "crashes" / id); }

TEST(Report, ShowsTheLaunchAndTheFailingThreadsValuesAsTypedElements) {
  const std::string text = report_text(from_catalogue("wrong-output-narrow-94fa96"), Tracker::Nvidia);
  for (const char* part :
       {"k<<<1, 32>>>(in, out);", "in[24] to in[31] = 128, 33, ", "out[24] = 0xfffffe38  out[24] = 56",
        "Thread 24 writes `out[24]`. It reads `in[24] = 128`."})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(report_text(from_catalogue("wrong-output-narrow-c206a0"), Tracker::Nvidia),
              HasSubstr("It reads `in[0].f0 = 0xcc5d"));
  // This one would look undefined without its inputs.
  EXPECT_THAT(report_text(from_catalogue("wrong-output-9725af"), Tracker::Nvidia), HasSubstr("in[0] to in[7] = "));
}

TEST(Report, SaysFirstWhetherTheNewestVersionHasIt) {
  Bug bug = stored();
  Blame& b = bug.report.blame;
  auto opening = [&] { return split(report_text(bug, Tracker::Nvidia), '\n').at(2); };
  const Cell bad = Cell::failing(Kind::WrongOutput);
  b.toolkits = {{"13.0.88", bad}, {"13.4.92", Cell::not_tried("no")}};
  EXPECT_THAT(opening(), HasSubstr("Only NVRTC 13.0.88 was tried"));
  b.toolkits = {{"12.6.85", Cell::passed()}, {"13.0.88", bad}, {"13.4.92", bad}};
  b.first_bad = "13.0.88";
  EXPECT_EQ(opening(),
            "The newest version tried, NVRTC 13.4.92, still has this bug. It is a regression: 12.6.85 is right, and "
            "13.0.88 is not.");
  b.toolkits[2].cell = Cell::passed();
  b.first_fixed = "";
  EXPECT_THAT(opening(), HasSubstr("still fails on others with this bug"));
  b.first_fixed = "13.4.92";
  EXPECT_THAT(opening(), HasSubstr("no longer has this bug"));
}

TEST(Report, TakesTheUsersTitleAndPublicReport) {
  const std::string text = report_text(from_catalogue("wrong-output-min-max-4bb8f8"), Tracker::GitHub);
  EXPECT_THAT(text, testing::StartsWith("# ptxas 13.0.88, sm\\_90: a negation is lost in chained `max`\n"));
  EXPECT_THAT(text, HasSubstr("https://github.com/pytorch/pytorch/issues/190973"));
}

TEST(Report, HasATitleInPlainTermsWithoutTheUsers) {
  auto title = [](const char* id) {
    Bug bug = from_catalogue(id);
    bug.title.clear();
    return title_of(bug);
  };
  EXPECT_EQ(title("wrong-output-narrow-94fa96"),
            "a subtraction of widened values is done in 8 bits, in code with a loop");
  EXPECT_EQ(title("wrong-output-saturate-9cd617"),
            "wrong result where the result of an addition goes into `sub.sat.s32`");
  EXPECT_THAT(title("compiler-reject-dot-06b05f"), HasSubstr("function '_Z6__dp4aiii'"));
  EXPECT_THAT(title("compiler-reject-dot-b3e173"), HasSubstr("with `__dp2a_lo` under `-G`"));
  EXPECT_THAT(title("compiler-hang-shr-1c5b07"), testing::StartsWith("a compile takes over 30 s"));
  for (const fs::path& folder : finding_folders(fs::path(WARPSMITH_SOURCE_DIR) / "crashes")) {
    for (const char* word : {" feeds ", "'_'", "at O3", "endless"}) {
      EXPECT_THAT(title(folder.filename().c_str()), Not(HasSubstr(word)));
      EXPECT_THAT(title_of(load_bug(folder)), Not(HasSubstr(word)));
    }
  }
}

TEST(Finding, AStoredOpinionAndTheRecordsOfSamplesComeBackAsTheyWere) {
  Bug bug = from_catalogue("compiler-reject-dot-b3e173");
  bug.report.opinions = {kEmulatorChecks.says(Opinion::Says::Unpredictable, "a race: here"),
                         kHostSanitizers.says(Opinion::Says::OtherOutput)};
  bug.report.signature.cures = {{"mul", "add"}, {"loop"}};
  bug.evidence = {evidence_of(bug.report)};
  const TemporaryFolder folder;
  save_bug(folder.path() / "bug", bug, {});
  const Bug back = load_bug(folder.path() / "bug");
  ASSERT_EQ(back.report.opinions.size(), 2);
  EXPECT_EQ(back.report.opinions[0].says, Opinion::Says::Unpredictable);
  EXPECT_EQ(back.report.opinions[0].from, Opinion::From::Emulator);
  EXPECT_EQ(back.report.opinions[0].detail, "a race: here");
  EXPECT_EQ(back.report.opinions[1].says, Opinion::Says::OtherOutput);
  EXPECT_EQ(back.report.opinions[1].covers, Opinion::Covers::Arithmetic);
  ASSERT_EQ(back.evidence.size(), 1);
  EXPECT_EQ(back.evidence[0].signature.cures, bug.report.signature.cures);
  EXPECT_EQ(back.evidence[0].toolkits, bug.report.blame.toolkits);
  EXPECT_EQ(back.evidence[0].stage, bug.report.blame.stage);
}

TEST(Report, AWorkaroundSaysWhatWasTried) {
  Sample sample = from_catalogue("compiler-reject-dot-b3e173").report;
  sample.blame.workarounds = {"compile with `-Xptxas=-O3`"};
  update_level_advice(sample);
  EXPECT_THAT(sample.blame.workarounds, ElementsAre("drop `-G`"));
}

TEST(Report, PointsToTheLinesThatARightBuildLacks) {
  const std::string right =
      ".reg .b32 %r<9>;\nld.u32 %r1, [%rd1];\ncvt.s32.s16 %r2, %r1;\nadd.s32 %r3, %r2, 1;\nst.u32 [%rd2], %r3;\n";
  EXPECT_THAT(suspect_lines(replace_all(replace_all(right, "s32.s16", "u32.u16"), "%r2", "%r7"), right),
              ElementsAre("3: cvt.u32.u16 %r7, %r1;"));
  EXPECT_THAT(suspect_lines(right, "ret;\n"), IsEmpty());
}

TEST(Report, SuspectsTheWayToAnAddressOnlyIfDataGoesIntoIt) {
  auto listing = [](const std::string& scale) {
    return "mov.u32 %r1, %tid.x;\n" + replace_all(scale, "@", "%rd1, %r1") + "ld.u32 %r2, [%rd1];\n" +
           replace_all(scale, "@", "%rd2, %r2") + replace_all(scale, "@", "%rd3, %r1") +
           "st.u64 [%rd2], %rd3;\nbar.sync 0;\nret;\n";
  };
  EXPECT_THAT(suspect_lines(listing("mul.wide.u32 @, 4;\n"), listing("shl.b64 @, 2;\n")),
              ElementsAre("4: mul.wide.u32 %rd2, %r2, 4;", "5: mul.wide.u32 %rd3, %r1, 4;"));
}

TEST(Report, KeepsUtf8AndLetsNoNulThrough) {
  const TemporaryFolder folder;
  Bug bug = stored();
  bug.report.failure = {Kind::CompilerCrash, "O3", "ptxas fatal"};
  bug.report.mismatch.reset();
  bug.report.log = std::string("ptxas fatal\n\0\x1b[2J", 17);
  save_bug(folder.path() / "f", bug, {});
  write_file(folder.path() / "notes.toml", "[" + bug.id + "]\ntitle = 'Größe ≠ 100% — 誤り'\n");
  bug.title = load_bug(folder.path() / "f").title;
  FileSet files = report_files(bug);
  files.merge(bug_files(bug));
  for (const char* name : {"report.md", "repro.cu", "finding.json"})
    EXPECT_THAT(files.at(name), HasSubstr("Größe ≠ 100% — 誤り")) << name;
  for (const auto& [name, text] : files)
    EXPECT_EQ(text.find_first_of(std::string("\0\x1b", 2)), std::string::npos) << name;
  EXPECT_EQ(one_line("aé", 2), "a");
}

TEST(Report, ItsScriptLetsNvccEvaluateNoOption) {
  const TemporaryFolder folder;
  const std::string touch = "touch " + (folder.path() / "ran").string();
  // As nvcc does, this one hands its options to a shell.
  write_file(folder.path() / "nvcc", "#!/bin/sh\neval \"echo $*\"\nexit 1\n");
  for (const std::string& option :
       {"-DX=$(" + touch + ")", "-Xptxas=`" + touch + "`", "-Xcompiler=-O2;" + touch + ";"}) {
    for (const char* level : {"O3", "jit"}) {
      Bug bug = stored();
      bug.report.setup.compiler = "nvcc";
      bug.report.failure.level = level;
      bug.report.options = bug.report.setup.flags = {option};
      for (const auto& [name, text] : report_files(bug)) write_file(folder.path() / name, text);
      const Ran ran = run({"env", "NVCC=" + (folder.path() / "nvcc").string(), folder.path() / "repro.sh"});
      EXPECT_EQ(ran.status, 2);
      EXPECT_THAT(ran.err, HasSubstr("shell syntax"));
      EXPECT_FALSE(fs::exists(folder.path() / "ran")) << option;
    }
  }
}

TEST(Privacy, RemovesPathsAndNames) {
  const ScopedVariable user("USER", "ada");
  const ScopedVariable home("HOME", "/Users/Ada L");
  EXPECT_EQ(scrub("/Users/Ada L/src/k.cu(3): ada ran /opt/cuda/bin/nvcc on a/b, adapted"),
            "k.cu(3): USER ran nvcc on a/b, adapted");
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

}  // namespace
}  // namespace warpsmith::test
