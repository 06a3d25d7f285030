#include "harness/lab/offer.hpp"

#include "harness/compilers/pipeline.hpp"
#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// One round in so many also goes to another architecture.
constexpr u64 kRoundsForOtherArch = 11;
constexpr int kOldestOtherArch = 75;

}  // namespace

std::optional<std::string> lacks(const Lab& lab, const Case& subject) {
  if (!lab.takes(*subject.format)) return fmt::format("{} takes no such source", lab.compiler().info().title);
  return subject.program() != nullptr ? subject.program()->lacks(lab.platform()) : std::nullopt;
}

std::optional<std::string> lacks(const Case& subject, const Level& level) {
  if (subject.is<UserProgram>() && (level.edits_ptx() || level.builds_for_host()))
    return "it is no level for a whole program";
  if (subject.user().must_link && !level.is_plain() && !level.links()) return "it cannot link several files";
  return std::nullopt;
}

std::optional<std::string> plainly_lacks(const Lab& lab, const Level& level) {
  if (!lab.toolkit().builds_for(lab.arch())) return "it lacks the architecture";
  if (auto missing = missing_for(lab.toolkit(), level, lab.other_ptxas().has_value())) return missing;
  if (level.needs_driver()) {
    const std::vector<Device> devices = lab.target().devices();
    if (devices.empty() || !lab.arch().runs_on(devices[0].arch)) return "it needs a GPU of this architecture";
    if (devices[0].exclusive) return "it needs a second context, and the GPU is in exclusive mode";
    if (lab.toolkit().release.empty() && devices[0].cuda < lab.toolkit().cuda())
      return "the driver is too old for this toolkit's PTX";
  }
  return std::nullopt;
}

std::optional<std::string> lacks(const Lab& lab, const Level& level) {
  if (auto lack = plainly_lacks(lab, level)) return lack;
  if (!level.is_plain() || !lab.flags().empty() || lab.other_ptxas()) return lab.refuses_empty_kernel(level);
  // NVRTC has been tried when it was found, and needs no other program.
  const bool proven = lab.compiler().info().name == kDefaultCompiler && lab.arch().suffix == 0;
  return proven ? std::nullopt : lab.refuses_empty_kernel(lab.compiler().main_level());
}

void check_choice(const Lab& lab) {
  if (const auto refusal = lacks(lab, lab.compiler().main_level())) {
    const Lab plain = lab.with_flags({}).with_arch({lab.arch().number}).with_own_ptxas();
    if (const auto broken = lacks(plain, lab.compiler().main_level()))
      throw MachineError(fmt::format(
          "{} cannot build an empty kernel: {}; mend its install, or choose another --compiler or --toolkit",
          lab.toolkit().label(), *broken));
    std::vector<std::string> given;
    if (!lab.flags().empty()) given.push_back("the flags " + shell_command(lab.flags()));
    if (lab.other_ptxas()) given.push_back("ptxas " + lab.other_ptxas()->version);
    if (lab.arch().suffix != 0) given.push_back("--arch " + lab.arch().name());
    throw UsageError(fmt::format("{} cannot build even an empty kernel with {}: {}", lab.toolkit().label(),
                                 fmt::join(given, " and "), *refusal));
  }
  for (const Level& level : lab.chosen_levels()) {
    if (const auto lack = lacks(lab, level))
      throw UsageError(
          fmt::format("{} has no level {}: {}; leave it out of --levels", lab.toolkit().label(), level.name, *lack));
  }
}

Lab lab_for(const Lab& lab, const SourceFormat& format) {
  Lab own = lab.for_source(format);
  if (!own.takes(format))
    throw UsageError(own.compiler().info().title + " is the compiler only of PTX; give --language ptx");
  check_choice(own);
  return own;
}

std::string note_on(const Lab& lab, const SourceFormat& format) {
  if (&format != &kPtxSource || lab.can().sees_back_end) return "";
  return fmt::format(
      "without a GPU, PTX programs are only compiled, for {}: a search for crashes and hangs of ptxas",
      lab.has_chosen_arch() || !lab.chosen_levels().empty() ? lab.arch().name() : "every architecture in turn");
}

std::vector<TextRow> levels_left_out(const Lab& lab) {
  const std::span<const Level> known = lab.compiler().levels();
  std::vector<TextRow> rows(lab.chosen_levels().empty() ? known.size() : 0);
  parallel_for(rows.size(), lab.cores().count(),
               [&](size_t i) { rows[i] = {known[i].name, lacks(lab, known[i]).value_or("")}; });
  std::erase_if(rows, [](const TextRow& row) { return row.text.empty(); });
  return rows;
}

Levels all_levels(const Lab& lab) {
  if (!lab.chosen_levels().empty()) return lab.chosen_levels();
  Levels all;
  std::ranges::copy_if(lab.compiler().levels(), std::back_inserter(all),
                       [&](const Level& level) { return !lacks(lab, level); });
  return all;
}

Levels same_levels(const Lab& lab, std::span<const Level> levels) {
  Levels same;
  for (const Level& level : levels) {
    if (const Level* own = lab.compiler().find_level(level.name)) same.push_back(*own);
  }
  return same.empty() ? Levels{lab.compiler().main_level()} : same;
}

Levels basic_levels(const Lab& lab) {
  return lab.chosen_levels().empty() ? Levels{lab.compiler().witness(), lab.compiler().main_level()}
                                     : lab.chosen_levels();
}

Levels usual_levels(const Lab& lab) {
  if (!lab.chosen_levels().empty()) return lab.chosen_levels();
  Levels chosen = basic_levels(lab);
  if (lacks(lab, chosen[0])) chosen.erase(chosen.begin());
  return chosen;
}

Levels third_levels(const Lab& lab) { return lab.chosen_levels().empty() ? rotation(all_levels(lab)) : Levels{}; }

std::optional<Arch> other_arch(const Lab& lab, u64 round) {
  const bool only_builds_ptx = lab.takes(kPtxSource) && !lab.can().runs_kernels && !lab.has_chosen_arch();
  const u64 rounds = only_builds_ptx ? 1 : kRoundsForOtherArch;
  if ((!lab.can().sees_back_end && !only_builds_ptx) || !lab.chosen_levels().empty() || round % rounds != 0)
    return std::nullopt;
  std::vector<int> others = lab.toolkit().architectures;
  std::erase_if(others,
                [&](int number) { return number < kOldestOtherArch || std::cmp_equal(number, lab.arch().number); });
  if (others.empty()) return std::nullopt;
  const Arch other{static_cast<unsigned>(others[round / rounds % others.size()])};
  return lacks(lab.elsewhere(other), lab.compiler().main_level()) ? std::nullopt : std::optional(other);
}

}  // namespace warpsmith
