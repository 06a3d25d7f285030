// What all reproducers are made of: the data, the launch and the check.
#pragma once

#include "harness/compilers/reproducer_text.hpp"
#include "harness/model/sample.hpp"

namespace warpsmith::reproducer {

using Fields = std::map<std::string_view, std::string>;

inline constexpr const char* kHangSeconds = "20";

/// One pass, so that an @ in a filled-in text stays as it is.
std::string fill(std::string_view text, const Fields& fields);
/// A text that is safe in a comment of one line.
std::string comment(const std::string& text);

/// The kernel's arguments and expected output.
std::string data(const Sample& sample);
/// The statements that launch it and check the output, with the driver's calls or the runtime's.
std::string run(const Sample& sample, bool driver);
/// How often repro.sh runs the kernel.
inline std::string tries(const Sample& sample) {
  return std::to_string(sample.flaky() ? 2 * sample.tries_needed() : 1);
}

}  // namespace warpsmith::reproducer
