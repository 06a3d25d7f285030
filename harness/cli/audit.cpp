// warpsmith audit
#include <fmt/format.h>

#include <algorithm>

#include "harness/audit/emulator.hpp"
#include "harness/audit/opinions.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/compilers/cuda_home.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith::cli {
namespace {

struct AuditArguments {
  LabOptions lab;
  std::vector<std::string> paths;
  u64 seed = 0;
  u64 count = 0;
  ProgramChoice programs;
  bool races = false;
  bool no_host = false;
  bool ptx = false;
  std::string out;
  bool json = false;
};

int report(const OpinionAudit& audit, u64 programs, bool json) {
  Json tools = Json::array();
  std::vector<TextRow> rows;
  for (const auto& [tool, n] : audit.by_tool) {
    tools.push_back({{"tool", tool}, {"clean", n.clean}, {"not_run", n.not_run}, {"objections", n.objections}});
    rows.push_back({tool, fmt::format("{} clean, {} objections, {} not run", n.clean, n.objections, n.not_run)});
  }
  if (json) {
    print_json({{"programs", programs},
                {"invalid_programs", audit.invalid},
                {"tools", tools},
                {"objections", rows_json(audit.objections)}});
  } else {
    print_rows(fmt::format("{} programs, {} invalid", programs, audit.invalid), rows);
    print_rows("Objections", audit.objections);
  }
  return audit.objections.empty() ? kExitDone : kExitBug;
}

int report(const EmulatorAudit& audit, const Lab& lab, u64 programs, bool json) {
  const auto confirmed =
      static_cast<u64>(std::ranges::count(audit.differences, true, &EmulatorAudit::Difference::confirmed));
  const u64 unconfirmed = audit.differences.size() - confirmed;
  Json differences = Json::array();
  std::vector<TextRow> rows;
  for (const EmulatorAudit::Difference& d : audit.differences) {
    differences.push_back({{"program", d.program},
                           {"level", d.level},
                           {"emulated", d.emulated.text()},
                           {"gpu", d.on_gpu.text()},
                           {"confirmed", d.confirmed},
                           {"same", d.same},
                           {"file", d.file}});
    rows.push_back(
        {d.program + " at " + d.level, d.emulated.text() + "; on the GPU: " + (d.same ? "the same" : d.on_gpu.text())});
  }
  u64 unsupported = 0;
  Json by_name = Json::array();
  std::vector<TextRow> names;
  for (const auto& [name, count] : audit.unsupported) {
    unsupported += count;
    by_name.push_back({{"name", name}, {"programs", count}});
    names.push_back({std::to_string(count), name});
  }
  if (json) {
    print_json({{"programs", programs},
                {"invalid_programs", audit.invalid},
                {"agreed", audit.agreed},
                {"confirmed", confirmed},
                {"unconfirmed", unconfirmed},
                {"unsupported", unsupported},
                {"not_run", audit.not_run.size()},
                {"emulator_cpu_seconds", lab.emulator_cpu_seconds()},
                {"compiler_cpu_seconds", lab.compiler_cpu_seconds()},
                {"unsupported_by_name", by_name},
                {"not_run_programs", rows_json(audit.not_run)},
                {"differences", differences}});
  } else {
    fmt::println("{} programs, {} invalid: {} agree, {} differ and the GPU confirms it, {} differ unconfirmed",
                 programs, audit.invalid, audit.agreed, confirmed, unconfirmed);
    fmt::println("CPU time: {:.1f} s emulating, {:.1f} s compiling", lab.emulator_cpu_seconds(),
                 lab.compiler_cpu_seconds());
    print_rows("Unsupported", names);
    print_rows("Not run", audit.not_run);
    print_rows("Differences", rows);
  }
  return unconfirmed == 0 ? kExitDone : kExitBug;
}

int audit_command(AuditArguments options) {
  if (options.paths.empty() == (options.count == 0))
    throw UsageError("audit takes either programs and folders, or --count N");
  if (options.ptx ? options.races || options.no_host : !options.out.empty())
    throw UsageError("--out goes only with --ptx, and --races and --no-host only without it");

  const AuditedPrograms programs{program_files(options.paths), options.programs.mixes(options.lab), options.seed,
                                 options.count};
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  introduce(lab);
  if (options.ptx)
    return report(audit_emulator(lab, programs, options.out, options.lab.levels.empty()), lab, programs.count(),
                  options.json);
  if (options.no_host && !(lab.can().sees_back_end && find_cuda_tool("compute-sanitizer")))
    throw MachineError("--no-host leaves only compute-sanitizer, which needs to be installed and to have a GPU");
  auto note = [](const std::string& text) { say("note: " + text); };
  return report(audit_opinions(lab, programs, {!options.no_host, options.races}, note), programs.count(), options.json);
}

}  // namespace

void add_audit(Arguments& top) {
  const auto o = std::make_shared<AuditArguments>();
  Arguments a = top.command(
      "audit",
      "Get second opinions on whether programs are well defined: the host target, and compute-sanitizer on a GPU",
      "  warpsmith audit campaign/crashes\n  warpsmith audit --count 1000 --races\n"
      "  warpsmith audit --ptx --count 20000 --out differences");
  a.texts("PATH", o->paths, "Programs, or folders with programs under them", "");
  a.number("--count", o->count, "Audit this many generated programs instead", 1, kMaxCount);
  a.number("--seed", o->seed, "Their first seed (default: 0)", 0, kMaxSeed);
  a.programs(o->programs);
  a.flag("--races", o->races, "Also run the host's race detector");
  a.flag("--no-host", o->no_host, "Ask only compute-sanitizer");
  a.flag("--ptx", o->ptx,
         "Audit the emulator instead: compare it with the reference, and try each difference on a GPU");
  a.text("--out", o->out, "With --ptx: save the programs that differ here", "DIR");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return audit_command(*o); });
}

}  // namespace warpsmith::cli
