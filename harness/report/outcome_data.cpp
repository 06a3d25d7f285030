#include "harness/report/outcome_data.hpp"

#include "harness/report/tracker_text.hpp"
#include "harness/report/values.hpp"
#include "harness/support/privacy.hpp"

namespace warpsmith {

Json outcome_data(const Sample& sample) {
  constexpr size_t kLongestLog = 2000;
  const bool compiling = is_compile_time(sample.failure.kind);
  const std::string launch = launch_line(sample);
  const std::string what = scrub(symptom(sample));
  Json data{{"file", sample.subject.format->file},
            {"arch", sample.setup.arch.name()},
            {"level", scrub(sample.failure.level)},
            {"suspect", sample.suspect_reference},
            {"emulated", sample.emulated()},
            {"verified", sample.verification.ever_shown()},
            {"blamed", sample.blame.done()},
            {"compiling", compiling},
            {"launch", scrub(trim(fmt::format("{}\n{}", launch, fmt::join(input_lines(sample), "\n"))))},
            {"symptom", what.empty() ? std::string(name_of(sample.failure.kind)) : what},
            {"log", compiling ? scrub(trim(sample.log)).substr(0, kLongestLog) : ""},
            {"wrong_words", sample.mismatch ? sample.mismatch->wrong_words : 0},
            {"thread", failing_thread(sample)},
            {"wrong", Json::array()},
            {"workarounds", Json::array()}};
  for (const WrongElement& e : wrong_elements(sample))
    data["wrong"].push_back({{"name", scrub(e.name)}, {"expected", e.expected}, {"actual", e.actual}});
  for (const std::string& advice : sample.blame.workarounds) data["workarounds"].push_back(scrub(advice));
  return data;
}

}  // namespace warpsmith
