// The build keeps the folders in order. These tests give its function two small folders of their own.
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

Ran build(const std::string& folders, const std::string& low_includes) {
  const TemporaryFolder root;
  write_folder(root.path() / "half",
               {{"CMakeLists.txt",
                 fmt::format("cmake_minimum_required(VERSION 3.25)\nproject(p CXX)\nfind_package(fmt REQUIRED)\n"
                             "find_package(nlohmann_json REQUIRED)\nset(CMAKE_CXX_STANDARD 20)\n"
                             "set(CMAKE_CXX_SCAN_FOR_MODULES OFF)\nset(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)\n"
                             "include([[{}/cmake/folders.cmake]])\n{}\n",
                             WARPSMITH_SOURCE_DIR, folders)},
                {"low/low.hpp", ""},
                {"low/low.cpp", "#include \"half/" + low_includes + "\"\n"},
                {"high/high.hpp", ""},
                {"high/high.cpp", "#include \"half/low/low.hpp\"\n"}});
  const fs::path bin = build_prefix() / "bin";
  const Ran configured =
      run({bin / "cmake", "-S", root.path() / "half", "-B", root.path() / "build", "-GNinja",
           "-DCMAKE_PREFIX_PATH=" + build_prefix().string(), "-DCMAKE_CXX_COMPILER=" + (bin / "clang++").string()});
  return configured.status != 0 ? configured : run({bin / "cmake", "--build", root.path() / "build"});
}

TEST(Folders, AnIncludeAgainstTheOrderFailsTheBuild) {
  const std::string folders = "add_folder(low)\nadd_folder(high USES low)";
  const Ran in_order = build(folders, "low/low.hpp");
  EXPECT_EQ(in_order.status, 0) << in_order.out << in_order.err;
  EXPECT_THAT(build(folders, "high/high.hpp").out, HasSubstr("'half/high/high.hpp' file not found"));
}

TEST(Folders, WhatHandlesAnyLanguageSeesNone) {
  size_t seen = 0;
  for (const Json& unit : Json::parse(read_file(program_folder() / "compile_commands.json"))) {
    for (const char* target : {"/campaign.dir/", "/triage.dir/", "/corpus.dir/", "/warpsmith-libfuzzer.dir/"}) {
      if (!contains(unit["file"].get<std::string>(), target)) continue;
      ++seen;
      EXPECT_THAT(unit["command"].get<std::string>(),
                  testing::AllOf(HasSubstr("include/core"), Not(testing::ContainsRegex("include/(cuda|ptx)_"))));
    }
  }
  EXPECT_GE(seen, 4);
}

TEST(Folders, ACycleCannotBeDeclared) {
  EXPECT_THAT(build("add_folder(low USES high)\nadd_folder(high USES low)", "high/high.hpp").err,
              HasSubstr("not declared before"));
}

}  // namespace

}  // namespace warpsmith::test
