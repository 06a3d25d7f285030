#include "generator/cuda/program/text.hpp"

#include "generator/cuda/program/sexpr.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "harness/languages/profiles.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

void expect_refused(const std::string& kernel, const std::string& why, const std::string& declarations = "") {
  EXPECT_THAT([&] { program_with(kernel, declarations); }, ThrowsMessage<MalformedProgram>(HasSubstr(why))) << kernel;
}

TEST(Text, RoundTrips) {
  for (const Case& c : ProfileMix().cases(0, 300, {}))
    ASSERT_EQ(parse_program(to_text(tree_of(c))), tree_of(c)) << to_text(tree_of(c));
}

TEST(Text, OpensFormat1) {
  const ReferenceResult result = run_reference(parse_program(read_file(fixture("formats/program-1.wsp"))));
  ASSERT_TRUE(result) << result.refusal->message;
  EXPECT_THAT(words_of(result.outputs[0].buffers.back()), ElementsAre(38, 25, 31, 0xa5a5a5a5));
}

TEST(Text, OpensFormat3) {
  const Program program = parse_program(read_file(fixture("formats/program-3.wsp")));
  EXPECT_EQ(program.floats, FloatRules::Fused);
  EXPECT_THAT(words_of(run_reference(program).outputs.at(0).buffers.back()), ElementsAre(0x40900000, 0x40900000));
}

TEST(Text, TakesWindowsLineEndsAndAByteOrderMark) {
  const std::string text = read_file(fixture("formats/program-1.wsp"));
  EXPECT_EQ(parse_program("\xef\xbb\xbf" + replace_all(text, "\n", "\r\n")), parse_program(text));
}

TEST(Text, NamesTheLineOfAnError) {
  expect_refused("(body\n(set (at g1 thread) (frob thread)))", "line 6: there is no operation (frob u32)");
  expect_refused("(body (set v0 1:u32))", "line 5: a local is not declared");
  expect_refused("(body (set (at g1 thread) 256:u8))", "a constant does not fit");
  expect_refused("(body (leap))", "expected a statement, found \"leap\"");
}

TEST(Text, RefusesWhatACompilerWould) {
  expect_refused("(body (set (at g0 thread) 1:u32))", "cannot be written");
  expect_refused("(body (set (at g1 thread) 1:i32))", "wrong type");
  expect_refused("(body (break))", "outside a loop");
  expect_refused("(body (goto 1))", "no label");
  expect_refused("(body (label 1) (goto 1))", "backward");
  expect_refused("(body (switch thread (case 1) (case 1) (default)))", "case twice");
  expect_refused("(local v0 u32 volatile) (local v1 u32*) (body (set v1 (address v0)))", "address");
  expect_refused("(local v0 i32) (body (set v0 (neg (syncthreads_count 1:bool))))", "effect stands inside");
  expect_refused("(local v0 approx) (body (set (at g1 thread) (cast u32 v0)))", "not between integers");
  expect_refused("(body)", "shared memory is too large", "(shared g2 u64[9000])");
  expect_refused("(body (last-block g2 (body (set (at g1 thread) block))))", "which block",
                 "(global g2 u32[1] (data 0))");
}

TEST(Text, RefusesANewerFormatAndOversizedInput) {
  EXPECT_THAT([] { parse_program("(warpsmith-program 4)"); },
              ThrowsMessage<MalformedProgram>(HasSubstr("use a newer one")));
  EXPECT_THAT([] { parse_program(std::string(100000, '(')); }, ThrowsMessage<MalformedProgram>(HasSubstr("nested")));
  EXPECT_THAT([] { parse_program(std::string(kMaxProgramBytes + 1, ' ')); },
              ThrowsMessage<MalformedProgram>(HasSubstr("MiB")));
}

TEST(Text, NamesTheLimitThatAProgramIsOver) {
  expect_refused("(body)", "record is over the limit of 262144", "(struct r0 u8[200000]) (struct r1 r0 r0)");
  expect_refused("(body " + replace_all(std::string(10001, '@'), "@", "(return)") + ")", "10000 statements");
  std::string functions;
  for (int id = 0; id < 64; ++id) functions += "(function f" + std::to_string(id) + " void default (body))";
  expect_refused("(body)", "64 functions", functions);
}

TEST(Text, SurvivesDamage) {
  const std::string text = read_file(fixture("formats/program-1.wsp"));
  size_t refused = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    for (char replacement : {'9', ' ', ')'}) {
      std::string damaged = text;
      damaged[at] = replacement;
      try {
        run_reference(parse_program(damaged));
      } catch (const MalformedProgram&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, text.size());
}

}  // namespace
}  // namespace warpsmith::test
