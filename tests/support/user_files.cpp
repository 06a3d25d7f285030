#include "tests/support/user_files.hpp"

namespace warpsmith::test {
namespace {

std::string with_data(const std::string& file) {
  return fmt::format("{0} --input {1}.in --expect {1}.expect", file, fs::path(file).stem().string());
}

}  // namespace

const std::vector<UserFile>& user_files() {
  const std::string dequant =
      "dequant.cu --arg buffer:dequant.q --arg buffer:dequant.z --arg out --arg struct:dequant.p --arg f32:1.0 "
      "--grid 4 --block 64 --shared-bytes 256 --output-words 256";
  const std::string debug_is_right = R"("witnesses":["debug")";
  static const std::vector<UserFile> files{
      {"narrow", "narrow.cu --input narrow.in", "compiler-bug", debug_is_right},
      {"dequant", dequant, "compiler-bug", debug_is_right},
      {"dequant_expected", dequant + " --expect dequant.expect", "compiler-bug", R"("--expect"])"},
      {"tanhf", "tanhf.cu", "no-bug"},
      {"overflow", "overflow.cu", "source-fault", "signed integer overflow"},
      {"gray", "gray.cu --block 256", "no-bug"},
      {"pointers", "pointers.cu", "no-bug"},
      {"race_in_template", "race_in_template.cu --shared-bytes 128", "source-fault", "data race"},
      {"overrun", "overrun.cu --input overrun.in --output-words 32", "source-fault", "overrun.cu("},
      {"copy_and_dot", "copy_and_dot.cu", "no-bug"},
      {"whole_program", "whole_program.cu --levels O3", "no-bug"},
      {"anon_union", "anon_union.cu --levels O3", "no-bug", R"("compiler":"nvcc")"},
      {"cg_sync", with_data("cg_sync.cu"), "no-bug", R"("--expect"])"},
      {"redux_mask", with_data("redux_mask.cu"), "no-bug", R"("--expect"])"},
      {"redux_mask_wrongly_expected", "redux_mask.cu --input redux_mask.in --expect cg_sync.expect --output-words 64",
       "source-fault", "not the expected"},
      {"fp8_cast", with_data("fp8_cast.cu"), "no-bug", R"("--expect"])"},
      {"abs_clamp", with_data("abs_clamp.ptx"), "no-bug", R"("--expect"])"},
      {"lto_half", "lto_half.cu lto_half.lib.cu --input lto_half.in --expect lto_half.expect --levels rdc,lto",
       "no-bug", R"(["rdc","lto",)"},
      {"once", "once.cu -I inc", "no-bug"},
      {"commented_include", "commented_include.cu -I inc", "no-bug"},
      {"diamond", "diamond/diamond.cu", "no-bug"},
      {"error_line", "error_line.cu -I inc", "source-fault", "error_line.cu(2)"}};
  return files;
}

const UserFile& user_file(const std::string& name) { return *std::ranges::find(user_files(), name, &UserFile::name); }

std::vector<std::string> UserFile::command(const std::string& program, const std::string& toolkit) const {
  std::vector<std::string> argv{"env", "-C",     fixture("user-files"), program, "check", "--target",
                                "ptx", "--json", "--toolkit",           toolkit};
  if (verdict != "compiler-bug" && !contains(arguments, "--levels") && !contains(arguments, ".ptx"))
    argv.emplace_back("--levels=O3,debug");
  std::ranges::copy(split(arguments, ' '), std::back_inserter(argv));
  return argv;
}

void UserFile::expect_right(const Ran& ran) const {
  SCOPED_TRACE(name + "\n" + ran.err);
  const Json result = ran.json();
  EXPECT_EQ(result["verdict"], verdict);
  EXPECT_THAT(result.dump(), HasSubstr(says));
  const std::map<std::string, int> statuses{{"no-bug", 0}, {"compiler-bug", 1}, {"source-fault", 2}, {"undecided", 3}};
  EXPECT_EQ(ran.status, statuses.at(verdict));
  EXPECT_EQ(result["findings"].size(), verdict == "compiler-bug" ? 1 : 0);
  if (verdict != "compiler-bug") return;
  std::map<std::string, std::string> levels;
  for (const Json& row : result["levels"]) levels[row["name"]] = row["result"];
  EXPECT_EQ(levels["debug"], "ok");
  for (const char* level : {"O0", "O1", "O2", "O3"}) EXPECT_THAT(levels[level], HasSubstr("wrong")) << level;
}

}  // namespace warpsmith::test
