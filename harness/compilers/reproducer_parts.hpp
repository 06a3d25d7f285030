// What the templates of all reproducers are filled with: the kernel's data and its launch.
#pragma once

#include "harness/model/sample.hpp"
#include "harness/templates/templates.hpp"

namespace warpsmith::reproducer {

inline constexpr unsigned kHangSeconds = 20;

const Templates& templates();
/// A text that is safe in a comment of one line.
std::string comment(const std::string& text);
/// For a launch through the driver's API.
Json data_of(const Sample& sample, const std::string& title);

}  // namespace warpsmith::reproducer
