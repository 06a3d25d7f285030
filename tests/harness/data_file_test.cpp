// The numbers that users give for buffers.
#include "harness/check/data_file.hpp"

#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

std::vector<u32> data_words(const std::string& text, const std::string& element, bool typed = false) {
  return words_of(parse_data({text, "x.txt", element, typed}, [](const std::string&) {}));
}

TEST(DataFile, IsReadAsWhatTheKernelPointsTo) {
  EXPECT_THAT(data_words("1.5 -2 1e0 0.5f", "f32"), ElementsAre(0x3fc00000, 0xc0000000, 0x3f800000, 0x3f000000));
  EXPECT_THAT(data_words("1 2", "f32"), ElementsAre(0x3f800000, 0x40000000));
  EXPECT_THAT(data_words("1.5", "f64"), ElementsAre(0, 0x3ff80000));
  EXPECT_THAT(data_words("1.5 -2", "f16"), ElementsAre(0xc0003e00));
  EXPECT_THAT(data_words("1.5 -2", "bf16"), ElementsAre(0xc0003fc0));
  EXPECT_THAT(data_words("0.5 32", kRecordElement), ElementsAre(0x3f000000, 32));
  EXPECT_THAT(data_words("1 2 255 -1", "u8", true), ElementsAre(0xffff0201));
}

TEST(DataFile, OfWordsMeansWhatItAlwaysDid) {
  EXPECT_THAT(data_words("0x3f800000 1", "f32"), ElementsAre(0x3f800000, 1));
  EXPECT_THAT(data_words("31,-1,0x1f", "u32"), ElementsAre(31, 0xffffffff, 31));
  std::string note;
  EXPECT_THAT(words_of(parse_data({"1065353216", "x.txt", "f32"}, [&](const std::string& text) { note = text; })),
              ElementsAre(0x3f800000));
  EXPECT_THAT(note, HasSubstr("read as 32-bit words"));
}

TEST(DataFile, IsTheSameHoweverItWasSaved) {
  for (const char* text : {"\ufeff1.5\r\n2.5\r\n", R"("1.5","2.5")", "1.5,2.5\n,\n", "1.5\r2.5", "# x, y\n1.5,2.5\n\n",
                           "1.5;2.5", " 1.5\t+2.5 "})
    EXPECT_THAT(data_words(text, "f32"), ElementsAre(0x3fc00000, 0x40200000)) << text;
}

TEST(DataFile, ThatCouldBeMisreadIsRefused) {
  for (const auto& [text, element, why] : {std::tuple{"1,5;2,5", "f32", "ambiguous"},
                                           {"1,5;2,5", "u32", "ambiguous"},
                                           {"1,5\n2,5\n", "f32", "ambiguous"},

                                           {"1, 2\n3,,4", "i32", "line 2: a cell is empty"},
                                           {"1, 2\n#DIV/0!, 4", "i32", "line 2: \"#DIV/0!\""},
                                           {"#N/A\n2.5", "f32", "line 1"},
                                           {"\"1,234\"", "i32", "line 1"},
                                           {"1.5", "i32", "the kernel takes integers"},
                                           {"010", "i32", "no 32-bit word"},
                                           {"1.5 70000", "f16", "is no f16"},
                                           {"x\n1.5", "f32", "line 1"},
                                           {"# nothing", "f32", "holds no words"}})
    EXPECT_THAT([&] { data_words(text, element); }, ThrowsMessage<UsageError>(HasSubstr(why))) << text;
}

}  // namespace
}  // namespace warpsmith::test
