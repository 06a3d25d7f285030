// What a lab can build: which programs, at which levels, and whose turn it is.
#include "generator/program/walk.hpp"
#include "harness/compilers/pipeline.hpp"
#include "harness/lab/shared.hpp"
#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// One round in so many also goes to another architecture.
constexpr u64 kRoundsForOtherArch = 11;
constexpr int kOldestOtherArch = 75;
constexpr const char* kEmptyPtx = ".version 7.0\n.target sm_70\n.address_size 64\n.entry k() { ret; }\n";

std::string what_it_needs(const Operation& op, const Platform& here, const Toolkit& toolkit) {
  if (op.toolkit > here.toolkit) return "is newer than CUDA " + toolkit.version;
  if (op.scope == SyncScope::Cluster && !here.clusters) return "needs a cluster, which this compiler cannot declare";
  return fmt::format("needs sm_{}{}", op.arch, op.specific ? "a" : "");
}

}  // namespace

std::optional<std::string> Lab::lacks(const Case& subject) const {
  std::optional<std::string> lack;
  if (!subject.program) return lack;
  const Platform here = platform();
  each_expr(*subject.program, [&](const Expr& e) {
    if (!here.foretells(e.type.scalar) || (e.op != nullptr && !here.foretells(*e.op))) {
      lack = "it has floating point that this compiler, with its flags, need not compute exactly";
    } else if (e.op != nullptr && !here.has(*e.op)) {
      lack = fmt::format("{} {}", e.op->name, what_it_needs(*e.op, here, toolkit()));
    }
  });
  each_node(*subject.program, [&](const Node& node, const Spelling* spelling) {
    if (spelling != nullptr && !here.has(*spelling) && form_of(node, spelling))
      lack = spelling->description + " needs a newer toolkit, architecture or C++ standard";
  });
  return lack;
}

std::optional<std::string> Lab::lacks(const Case& subject, const Level& level) {
  if (subject.whole_program && (level.route == Route::RawPtx || level.route == Route::HostPass))
    return "it is no level for a whole program";
  if (subject.must_link && level.route != Route::Direct && !level.links()) return "it cannot link several files";
  return std::nullopt;
}

std::optional<std::string> Lab::refuses_empty_kernel(const Level& level) const {
  std::unique_lock all(shared_->mutex);
  Shared::Probe& probe =
      shared_->probes[fmt::format("{}\n{}\n{}\n{}\n{}\n{}", toolkit().path.string(), toolkit().version, arch().name(),
                                  level.name, chosen_.ptxas.has_value(), shell_command(chosen_.flags))];
  all.unlock();
  const std::scoped_lock lock(probe.mutex);
  if (probe.done) return probe.refusal;
  const Case empty{.source = compiler().info().takes_ptx ? kEmptyPtx : "extern \"C\" __global__ void k() {}\n",
                   .kernel = "k",
                   .needs = {.no_contraction = true}};
  BuildRequest wanted = request(make_unit({&empty}), level, {});
  wanted.cpu_seconds = std::max(wanted.cpu_seconds, 30U);
  try {
    const Outcome outcome = build_level(sandbox(), toolkit(), wanted).outcome;
    const std::string line = error_line(outcome.log);
    if (outcome.state != Outcome::State::Built) probe.refusal = printable(line.empty() ? outcome.detail : line, 300);
  } catch (const MachineError& error) {
    probe.refusal = error.what();
  }
  probe.done = true;
  return probe.refusal;
}

std::optional<std::string> Lab::plainly_lacks(const Level& level) const {
  if (!toolkit().builds_for(arch())) return "it lacks the architecture";
  if (auto missing = missing_for(toolkit(), level, chosen_.ptxas.has_value())) return missing;
  if (level.route == Route::Driver) {
    const std::vector<Device> devices = target().devices();
    if (devices.empty() || !arch().runs_on(devices[0].arch)) return "it needs a GPU of this architecture";
    if (devices[0].exclusive) return "it needs a second context, and the GPU is in exclusive mode";
    if (toolkit().release.empty() && devices[0].cuda < toolkit().cuda())
      return "the driver is too old for this toolkit's PTX";
  }
  return std::nullopt;
}

std::optional<std::string> Lab::lacks(const Level& level) const {
  if (auto lack = plainly_lacks(level)) return lack;
  if (level.route != Route::Direct || !chosen_.flags.empty() || chosen_.ptxas) return refuses_empty_kernel(level);
  // NVRTC has been tried when it was found, and needs no other program.
  const bool proven = compiler().info().name == kDefaultCompiler && arch().suffix == 0;
  return proven ? std::nullopt : refuses_empty_kernel(compiler().main_level());
}

void Lab::check_choice() const {
  if (const auto refusal = lacks(compiler().main_level())) {
    Lab plain = with_flags({}).with_arch({arch().number});
    plain.chosen_.ptxas.reset();
    if (const auto broken = plain.lacks(compiler().main_level()))
      throw MachineError(fmt::format(
          "{} cannot build an empty kernel: {}; mend its install, or choose another --compiler or --toolkit",
          toolkit().label(), *broken));
    std::vector<std::string> given;
    if (!chosen_.flags.empty()) given.push_back("the flags " + shell_command(chosen_.flags));
    if (chosen_.ptxas) given.push_back("ptxas " + chosen_.ptxas->version);
    if (arch().suffix != 0) given.push_back("--arch " + arch().name());
    throw UsageError(fmt::format("{} cannot build even an empty kernel with {}: {}", toolkit().label(),
                                 fmt::join(given, " and "), *refusal));
  }
  for (const Level& level : chosen_.levels) {
    if (const auto lack = lacks(level))
      throw UsageError(
          fmt::format("{} has no level {}: {}; leave it out of --levels", toolkit().label(), level.name, *lack));
  }
}

std::vector<TextRow> Lab::levels_left_out() const {
  const std::span<const Level> known = compiler().levels();
  std::vector<TextRow> rows(chosen_.levels.empty() ? known.size() : 0);
  parallel_for(rows.size(), cores().count(),
               [&](size_t i) { rows[i] = {known[i].name, lacks(known[i]).value_or("")}; });
  std::erase_if(rows, [](const TextRow& row) { return row.text.empty(); });
  return rows;
}

Levels Lab::all_levels() const {
  if (!chosen_.levels.empty()) return chosen_.levels;
  Levels all;
  std::ranges::copy_if(compiler().levels(), std::back_inserter(all), [&](const Level& level) { return !lacks(level); });
  return all;
}

Levels Lab::usual_levels() const {
  if (!chosen_.levels.empty()) return chosen_.levels;
  Levels chosen{compiler().witness(), compiler().main_level()};
  if (lacks(chosen[0])) chosen.erase(chosen.begin());
  return chosen;
}

Levels Lab::third_levels() const { return chosen_.levels.empty() ? rotation(all_levels()) : Levels{}; }

std::optional<Arch> Lab::other_arch(u64 round) const {
  if (!can().sees_back_end || !chosen_.levels.empty() || round % kRoundsForOtherArch != 0) return std::nullopt;
  std::vector<int> others = toolkit().architectures;
  std::erase_if(others, [&](int number) { return number < kOldestOtherArch || std::cmp_equal(number, arch().number); });
  if (others.empty()) return std::nullopt;
  const Arch other{static_cast<unsigned>(others[round / kRoundsForOtherArch % others.size()])};
  return elsewhere(other).lacks(compiler().main_level()) ? std::nullopt : std::optional(other);
}

}  // namespace warpsmith
