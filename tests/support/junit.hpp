// Reads JUnit files with a real XML parser.
#pragma once

#include "tests/support/helpers.hpp"

namespace warpsmith::test {

/// The value of an XPath expression. The file must be well formed.
inline std::string xpath(const fs::path& file, const std::string& expression) {
  const Ran ran = run({build_prefix() / "bin/xmllint", "--xpath", "string(" + expression + ")", file});
  EXPECT_EQ(ran.status, 0) << ran.err;
  return std::string(trim(ran.out));
}

/// As in "3 tests, 1 failed, 0 errors, 1 skipped". The suite's own figures must agree with its cases.
inline std::string junit_counts(const fs::path& file) {
  auto counts = [&](const char* tests, const char* failures, const char* errors, const char* skipped) {
    return xpath(file, fmt::format("concat({}, ' tests, ', {}, ' failed, ', {}, ' errors, ', {}, ' skipped')", tests,
                                   failures, errors, skipped));
  };
  std::string found = counts("count(//testcase)", "count(//failure)", "count(//error)", "count(//skipped)");
  EXPECT_EQ(counts("//testsuite/@tests", "//testsuite/@failures", "//testsuite/@errors", "//testsuite/@skipped"),
            found);
  return found;
}

}  // namespace warpsmith::test
