// A compiler that only this file knows of goes the whole way, from a campaign to a stored finding.
#include "harness/campaign/campaign.hpp"
#include "harness/compilers/registry.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// It crashes on __popc when it tries hard. None of its levels has a name that NVRTC has.
class Toy : public Compiler {
 public:
  Toy()
      : Compiler({.name = "toy", .title = "Toy", .optimizer = "the toy optimizer"},
                 {{.name = "lazy",
                   .role = Level::Role::Witness,
                   .back_end = {"--lazy"},
                   .optimizes = {false, false},
                   .effort = 0},
                  {.name = "eager", .role = Level::Role::Main, .back_end = {"--eager"}, .effort = 3}}) {}

  Toolkit choose(Sandbox& /*sandbox*/, const std::string& /*wanted*/) const override {
    return {.compiler = this, .version = "13.0.7", .architectures = {90}};
  }
  std::vector<Toolkit> installed(Sandbox& sandbox) const override { return {choose(sandbox, "")}; }
  std::vector<std::string> options(const Toolkit& /*toolkit*/, const BuildRequest& request) const override {
    return request.level.flags();
  }

  Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const override {
    const std::string& source = request.sources.at(0);
    if (contains(source, "undeclared")) return {failed(Kind::CompilerReject, "no such name")};
    if (request.product == Product::Ptx) return {{.state = Outcome::State::Built}, {.ptx = source}};
    return assemble(sandbox, toolkit, source, request);
  }

  Build assemble(Sandbox& /*sandbox*/, const Toolkit& /*toolkit*/, const std::string& ptx,
                 const BuildRequest& request) const override {
    if (request.level.optimizes.back_end && contains(ptx, "__popc("))
      return {failed(Kind::CompilerCrash, "it cannot count")};
    return {{.state = Outcome::State::Built}, {.ptx = ptx}};
  }

  Reproducer reproducer(const Sample& /*sample*/, const std::string& /*title*/) const override {
    return {.files = {{"repro.sh", "#!/bin/sh\nexit \"$TOY_STATUS\"\n"}},
            .tool = "toy",
            .command = "toy --eager kernel.cu"};
  }
  std::vector<std::string> reproducer_environment(const Sample& /*sample*/, const Toolkit& /*toolkit*/) const override {
    return {"TOY_STATUS=1"};
  }
};

TEST(OwnCompiler, NeedsNoChangeOutsideItsOwnClass) {
  static const Toy toy;
  register_compiler(toy);
  const TemporaryFolder folder;
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile", .compiler = "toy"});
  const CampaignResult result = run_campaign(
      lab, {ProfileMix("integer")}, {.folder = folder.path(), .count = 64, .seed = 1}, [](const std::string&) {},
      [](const Progress&) {});
  ASSERT_FALSE(result.error);
  ASSERT_EQ(result.bugs.size(), 1);

  const fs::path path = folder.path() / "crashes" / result.bugs[0].id;
  const Bug bug = load_bug(path);
  EXPECT_EQ(title_of(bug), "the compiler crashes with `__popc`: it cannot count");
  EXPECT_LE(bug.report.reduction.to_statements, 2) << read_file(path / kProgramFile);
  EXPECT_EQ(bug.report.blame.stage, Stage::BackEnd);
  EXPECT_THAT(bug.report.blame.workarounds, ElementsAre("compile with `--lazy`"));
  EXPECT_EQ(bug.report.verification.shown_with, "toy 13.0.7");
  EXPECT_THAT(read_file(path / "report.md"),
              testing::AllOf(HasSubstr("toy --eager kernel.cu"), Not(HasSubstr("NVRTC"))));
}

}  // namespace

}  // namespace warpsmith::test
