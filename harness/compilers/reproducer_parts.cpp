#include "harness/compilers/reproducer_parts.hpp"

#include <cmath>

#include "generator/core/printed.hpp"
#include "generator/core/text.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/unicode.hpp"
#include "harness/support/words.hpp"

namespace warpsmith::reproducer {
namespace {

/// As a buffer is on the device: its last word filled up with the guard's pattern.
std::string word_list(std::string bytes) {
  bytes.append((4 - (bytes.size() % 4)) % 4, '\x5c');
  if (bytes.size() > 16 && bytes.substr(4) == bytes.substr(0, bytes.size() - 4)) {
    return fmt::format("std::vector<unsigned>({}, {})", bytes.size() / 4, format_words(bytes.substr(0, 4))[0]);
  }
  return fmt::format("{{{}}}", fmt::join(format_words(bytes, ", "), ",\n      "));
}

/// Of the launch that went wrong, or else the first.
Json launch_data(const Sample& sample) {
  const size_t shown = sample.mismatch ? sample.mismatch->launch : 0;
  const Launch& launch = sample.subject.launches.at(shown);
  const ExpectedOutput& expected = sample.subject.expected.at(shown);
  Json data{{"arguments", Json::array()},
            {"held", Json::array()},
            {"tolerances", Json::array()},
            {"open", Json::array()},
            {"prints", compares_printed(launch)},
            {"printed", Json::array()},
            {"grid", fmt::to_string(fmt::join(launch.grid(), ", "))},
            {"block", fmt::to_string(fmt::join(launch.shape.block, ", "))},
            {"shared_bytes", launch.shared_bytes},
            {"asks_for_shared", launch.asks_for_shared()},
            {"stack_bytes", launch.stack_bytes}};
  for (const std::string& line : split(compares_printed(launch) ? printed_text(expected.buffers.back()) : "", '\n'))
    data["printed"].push_back(fmt::format("{:?}", line));
  for (size_t i = 0; const Argument& a :
                     std::span(launch.arguments).first(launch.arguments.size() - (compares_printed(launch) ? 1 : 0))) {
    if (a.held_in)
      data["held"].push_back({{"buffer", i}, {"record", a.held_in->argument}, {"byte", a.held_in->offset}});
    const std::string& after = expected.buffers.at(i++);
    data["arguments"].push_back({{"name", a.name},
                                 {"by_value", a.by_value},
                                 {"words", word_list(a.bytes)},
                                 {"expected", a.by_value || after == a.bytes ? "{}" : word_list(after)}});
  }
  for (const Tolerance& t : expected.tolerances) {
    data["tolerances"].push_back({{"name", launch.arguments.at(t.argument).name},
                                  {"word", t.offset / 4},
                                  {"error", std::isfinite(t.error) ? fmt::format("{:e}", t.error) : "INFINITY"}});
  }
  for (const OpenBytes& o : expected.open)
    data["open"].push_back({{"name", launch.arguments.at(o.argument).name}, {"byte", o.offset}, {"size", o.size}});
  return data;
}

}  // namespace

const Templates& templates() {
  static const Templates all("reproducer");
  return all;
}

// A backslash at the end would pull the next line into the comment.
std::string comment(const std::string& text) { return replace_all(one_line(scrub(text)), "\\", "/"); }

Json data_of(const Sample& sample, const std::string& title) {
  const bool runs = !is_compile_time(sample.failure.kind);
  Json data{{"title", comment(title)},
            {"runs", runs},
            {"driver", true},
            {"prints", false},
            {"emulated", sample.emulated()},
            {"kernel_name", sample.subject.kernel},
            {"tries", sample.flaky() ? 2 * sample.tries_needed() : 1},
            {"seconds", kHangSeconds}};
  if (runs) data.update(launch_data(sample));
  return data;
}

}  // namespace warpsmith::reproducer
