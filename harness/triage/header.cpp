#include "harness/triage/header.hpp"

#include <regex>

#include "generator/core/text.hpp"
#include "harness/compilers/registry.hpp"

namespace warpsmith {

namespace {

struct Traps {
  std::string ptx;  ///< Here trap N is at line N of the file "traps", which is how the emulator names it.
  std::vector<std::string> places;  ///< Of each, the line of PTX that says where it comes from.
};

Traps numbered_traps(const std::string& ptx) {
  Traps traps;
  std::string place;
  for (const std::string& line : split(ptx, '\n')) {
    if (trim(line).starts_with(".loc")) place = printable(line, 2000);
    if (trim(line) == "trap;") {
      traps.places.push_back(place);
      traps.ptx += fmt::format(".loc 250 {} 0\n", traps.places.size());
    }
    traps.ptx += line + "\n";
  }
  traps.ptx += ".file 250 \"traps\"\n";
  return traps;
}

/// UBSan does not see into libdevice. Its functions are at fault if clang's build is wrong only with their promises.
std::string faulty_library_function(const Lab& emulator, const Sample& sample, Meter* meter) {
  const Compiler& compiler = emulator.compiler();
  const Unit unit = make_unit({&sample.subject});
  const Level& level = compiler.main_level();
  std::optional<PassControl::LibraryTrial> trial;
  if (const MeteredCore core(emulator.cores(), Queue::Triage, meter); compiler.pass_control() != nullptr)
    trial = compiler.pass_control()->try_library(emulator.sandbox(), emulator.toolkit(),
                                                 emulator.request(unit, level, {.product = Product::Ptx}));
  if (!trial) return "";
  auto result = [&](const std::string& ptx) {
    return cell_of(sample.subject.expected,
                   emulator.execute(unit, level, {.ptx = ptx}, {.queue = Queue::Triage, .meter = meter})[0]);
  };
  const bool is_cause = result(trial->ptx).state == Cell::State::Fails && result(trial->wrapping_ptx).ok();
  return is_cause ? fmt::format("libdevice: {}", fmt::join(trial->functions, ", ")) : "";
}

}  // namespace

std::optional<std::pair<Lab, Level>> trapping_build(const Lab& lab) {
  const Compiler& own = lab.compiler();
  const auto other = own.trapping_level() ? std::optional(lab) : lab.with_compiler(find_compiler(own.info().rival));
  const auto level = other ? other->compiler().trapping_level() : std::nullopt;
  return other && level ? std::optional(std::pair(*other, *level)) : std::nullopt;
}

void find_faulty_header(const Lab& lab, const Sample& sample, Blame& blame, Meter* meter) {
  if (!sample.subject.program() || is_compile_time(sample.failure.kind) || !blame.shows_in_ptx()) return;
  const bool has_checks = lab.compiler().trapping_level().has_value();
  const auto trapping = trapping_build(lab);
  if (!trapping) return;
  const Level& level = trapping->second;
  const Lab emulator = trapping->first.emulated();
  if (std::string function = faulty_library_function(emulator, sample, meter); !function.empty()) {
    blame.stage = Stage::Header;
    blame.header = std::move(function);
    blame.in_libdevice = true;
    return;
  }
  const Unit unit = make_unit({&sample.subject});
  const Trial trial{.queue = Queue::Triage,
                    .build = {.product = Product::Ptx},
                    .run = {.sanitizer = {.enabled = true}},
                    .meter = meter};
  const Build build = emulator.build(unit, level, trial);
  if (!build.ok()) return;

  const Traps traps = numbered_traps(build.code.ptx);
  const Outcome outcome = emulator.execute(unit, level, {.ptx = traps.ptx}, trial)[0];
  static const std::regex which(R"(^traps\((\d{1,5}))");
  static const std::regex in_header(R"(include/([\w./+-]+:[1-9]\d*))");
  std::smatch found;

  if (outcome.cause != Cause::Trap || !std::regex_search(outcome.place, found, which)) return;
  const std::string& place = traps.places.at(std::stoul(found[1]) - 1);
  // clang's own headers are no part of another compiler's build.
  if (!std::regex_search(place, found, in_header) || (!has_checks && contains(found.prefix().str(), "/lib/clang/")))
    return;
  blame.stage = Stage::Header;
  blame.header = found[1];
}

}  // namespace warpsmith
