// A sample's launch, inputs and wrong outputs, as typed elements that a reader finds in the source.
#pragma once

#include "harness/model/sample.hpp"

namespace warpsmith {

struct WrongElement {
  std::string name;  ///< As in "out[21]".
  std::string expected;
  std::string actual;
};

/// The first few of the launch that went wrong. Empty unless the sample is a kernel's wrong output.
std::vector<WrongElement> wrong_elements(const Sample& sample);

/// As in "k<<<1, 32>>>(in, out);". Empty for a sample that is not launched by warpsmith.
std::string launch_line(const Sample& sample);

/// A line for each input of that launch, as in "in[0] to in[7] = ...". Long ones are cut short.
std::vector<std::string> input_lines(const Sample& sample);

/// As in "Thread 3 writes `out[3]`. It reads `in[3] = 0x80000000`." Empty unless the reference can tell.
std::string failing_thread(const Sample& sample);

}  // namespace warpsmith
