#include "harness/check/own_headers.hpp"
#include "harness/check/source_file.hpp"
#include "harness/languages/profile_file.hpp"
#include "harness/model/bug.hpp"
#include "harness/sandbox/run_protocol.hpp"
#include "harness/support/words.hpp"
#include "harness/targets/host_source.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

std::string repeated(const std::string& part, size_t count) { return replace_all(std::string(count, '@'), "@", part); }

void expect_profile_refused(const std::string& text, const std::string& why) {
  EXPECT_THAT([&] { parse_profile(text, "p.toml"); }, ThrowsMessage<UsageError>(HasSubstr(why)));
}

TEST(ParserLimits, OfAProfile) {
  expect_profile_refused(repeated("# comment\n", 7000), "limit of 64 KiB");
  expect_profile_refused("\n" + repeated("a.", 30000) + "a = 1", "line 2: it is over the limit of 200 dots");
  expect_profile_refused("a = " + repeated("[", 1000), "depth of 8");
}

TEST(ParserLimits, AMistypedTableIsAnErrorAndNoAbort) { expect_profile_refused("[#features]", "p.toml, line 1"); }

TEST(ParserLimits, AProfileHasMoreThanAsciiOnlyInComments) {
  EXPECT_EQ(parse_profile("\xef\xbb\xbf# gr\xf6\xdf\r\nstatements = 9 # \xc3\xa9\r\n", "p.toml").statements, 9);
  expect_profile_refused("\nin\xef\xbb\xb4put-sets = 4", "p.toml, line 2");
}

TEST(ParserLimits, OfWords) {
  EXPECT_THAT([] { parse_words(repeated("0\r\n", kMaxBufferWords + 1), "f"); },
              ThrowsMessage<UsageError>(HasSubstr("f is over the limit of 16777216 words")));
  EXPECT_THAT([] { parse_words("1\r2\r\n# x\r-010", "f"); }, ThrowsMessage<UsageError>(HasSubstr("f, line 4")));
}

TEST(ParserLimits, OfAFinding) {
  const TemporaryFolder folder;
  fs::copy(fixture("formats/finding-1"), folder.path());
  const std::string inputs = read_file(folder.path() / "inputs.json");
  auto expect_refused = [&](const std::string& text, const std::string& why) {
    write_scratch_file(folder.path() / "inputs.json", text);
    EXPECT_THAT([&] { load_bug(folder.path()); }, ThrowsMessage<UsageError>(HasSubstr(why)));
  };
  expect_refused(repeated("[", 100000), "more than 16 deep");
  for (const char* grid : {R"("grid": 1e30)", R"("grid": -1)"})
    expect_refused(replace_all(inputs, R"("grid": 1)", grid), R"("grid" is no whole number)");
}

TEST(ParserLimits, OfASource) {
  const TemporaryFolder folder;
  const std::string path = folder.path() / "k.cu";
  auto read = [&](const std::string& text) {
    write_scratch_file(path, text);
    return read_source({&path, 1}, {});
  };
  EXPECT_THROW(read(std::string(kMaxSourceBytes + 1, ' ')), UsageError);
  EXPECT_THAT([&] { read_source(std::vector(17, path), {}); }, ThrowsMessage<UsageError>(HasSubstr("at most 16")));
  auto splice = [](const std::string& markers, const std::string& header) {
    splice_headers("#include <a>\n#include <a>\n", "k.cu", markers, [&](const fs::path&) { return header; });
  };
  EXPECT_THAT([&] { splice(repeated("# 1 \"a\" 1\n", 300), ""); }, ThrowsMessage<UsageError>(HasSubstr("too deep")));
  EXPECT_THAT([&] { splice("# 1 \"a\" 1\n# 2 \"k\" 2\n", std::string(kMaxSourceBytes, ' ')); },
              ThrowsMessage<UsageError>(HasSubstr("over 8 MiB")));
  const Case long_line = read("extern __shared__ " + repeated("a ", 100000));
  EXPECT_TRUE(contains(host_source(make_unit({&long_line})), long_line.source));
}

TEST(ParserLimits, OfAMessage) {
  auto unpack = [](const std::string& bytes) {
    std::string_view stream = bytes;
    return wire::unpack<RunReply>(stream);
  };
  std::string packed = wire::pack(RunReply{});
  EXPECT_TRUE(unpack(packed));
  packed.back() = 2;
  EXPECT_THROW(unpack(packed), wire::Damaged) << "a bool is neither true nor false";
  EXPECT_THROW(unpack(wire::pack(std::string(100, '\0'))), wire::Damaged) << "bytes are left over";
  const std::string endless(8, '\xff');
  EXPECT_TRUE(wire::has_message(endless));
  EXPECT_THAT([&] { unpack(endless); }, ThrowsMessage<wire::Damaged>(HasSubstr("limit of 1 GiB")));
}

}  // namespace
}  // namespace warpsmith::test
