#include "harness/triage/header.hpp"

#include <regex>

#include "harness/compilers/registry.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {

void find_faulty_header(const Lab& lab, const Sample& sample, Blame& blame, Meter* meter) {
  if (!sample.subject.program || is_compile_time(sample.failure.kind) || !blame.shows_in_ptx()) return;
  const bool has_checks = lab.compiler().trapping_level().has_value();
  const auto other = has_checks ? std::optional(lab) : lab.with_compiler(find_compiler(lab.compiler().info().rival));
  const auto level = other ? other->compiler().trapping_level() : std::nullopt;
  if (!other || !level) return;
  const Lab emulator = other->emulated();
  const Unit unit = make_unit({&sample.subject});
  const Trial trial{.queue = Queue::Triage,
                    .build = {.product = Product::Ptx},
                    .run = {.scrutiny = {.enabled = true}},
                    .meter = meter};
  const Build build = emulator.build(unit, *level, trial);
  if (!build.ok()) return;

  // The emulator gives a place in an `include` folder as the line of the source that leads there.
  const Compiled code{.ptx = replace_all(build.code.ptx, "include/", "headers/")};
  const Outcome outcome = emulator.execute(unit, *level, code, trial)[0];
  static const std::regex trap(R"(^a trap.*? ([\w.]+):(\d+))");
  std::smatch place;
  if (outcome.state != Outcome::State::Failed || !std::regex_search(outcome.detail, place, trap)) return;
  const std::string line = line_with(build.code.ptx, {"/" + place[1].str() + "\""});
  const size_t folder = line.rfind("include/");
  // clang's own headers are no part of another compiler's build.
  if (folder == std::string::npos || (!has_checks && contains(line, "/lib/clang/"))) return;
  const size_t start = folder + std::string_view("include/").size();
  blame.stage = Stage::Header;
  blame.header = line.substr(start, line.find('"', start) - start) + ":" + place[2].str();
}

}  // namespace warpsmith
