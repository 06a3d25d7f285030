#include "harness/campaign/profile_file.hpp"
#include "harness/execute/protocol.hpp"
#include "harness/support/words.hpp"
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
