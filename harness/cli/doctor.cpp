// warpsmith doctor
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/audit/forms.hpp"
#include "harness/audit/operations.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/compilers/clang.hpp"
#include "harness/lab/offer.hpp"
#include "harness/lab/self_test.hpp"

namespace warpsmith::cli {
namespace {

struct DoctorArguments {
  LabOptions lab;
  bool operations = false;
  bool json = false;
};

std::vector<TextRow> describe_machine(const Lab& lab) {
  std::vector<std::string> levels;
  for (const Level& level : all_levels(lab)) levels.push_back(level.name);
  std::vector<TextRow> rows{
      {lab.compiler().info().title, lab.setup().front_end_version() + " at " + lab.toolkit().path.string()},
      {"levels", fmt::to_string(fmt::join(levels, ","))},
      {"target", fmt::format("{}, for {}, with {} jobs", lab.target().name(), lab.arch().name(), lab.cores().count())}};
  for (const TextRow& row : levels_left_out(lab)) rows.push_back({"no level " + row.name, row.text});
  const CudaParts& parts = lab.toolkit().parts;
  for (const auto& [name, path] : {std::pair{"ptxas", lab.other_ptxas() ? lab.other_ptxas()->path : parts.ptxas},
                                   {"nvJitLink", parts.linker},
                                   {"headers", parts.headers}})
    rows.push_back({name, path.empty() ? "not found" : path.string()});
  if (const auto note = lab.toolkit().borrows_for("#include")) rows.push_back({"note", *note});
  if (const Setup setup = lab.setup(); !setup.gpu.empty())
    rows.push_back({"GPU", setup.gpu + ", driver " + setup.driver});
  for (const std::string& note : lab.notes()) rows.push_back({"note", note});
  for (const std::string& note : lab.target().take_notes()) rows.push_back({"note", note});
  const std::vector<std::string> gaps = lab.sandbox().gaps();
  rows.push_back({"sandbox", gaps.empty() ? "complete" : fmt::to_string(fmt::join(gaps, "; "))});
  for (const auto& [name, use] : {std::pair{"nvcc", "blame cannot try it"},

                                  {"nvdisasm", "findings get no SASS"},
                                  {"compute-sanitizer", "reports go without its evidence"}}) {
    const auto found = find_cuda_tool(name);
    rows.push_back({name, found ? found->string() : fmt::format("not found, so {}", use)});
  }
  rows.push_back({"clang++", usual_clang().value_or("not found, so --compiler needs its path")});
  return rows;
}

int doctor_command(const DoctorArguments& options) {
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  std::vector<TextRow> rows = describe_machine(lab);
  bool healthy = true;
  try {
    self_test(lab);
    rows.push_back({"self-test", "passed"});
  } catch (const MachineError& error) {
    rows.push_back({"self-test", error.what()});
    healthy = false;
  }
  OperationCheck table;
  OperationCheck forms;
  auto levels_of = [&](const Lab& own) {
    return options.lab.levels.empty() ? Levels{own.compiler().witness()} : all_levels(own);
  };
  if (options.operations && healthy && lab.takes(kCudaSource)) {
    table = check_operations(lab, levels_of(lab));
    rows.push_back({"operations", fmt::format("{} rows tried on the {} target, {} differences", table.rows,
                                              lab.target().name(), table.differences.size())});
  }
  if (options.operations && healthy && language_implied(options.lab) != kDefaultLanguage) {
    const Lab own = lab_for(lab, kPtxSource);
    forms = check_forms(own, levels_of(own));
    rows.push_back({"forms of PTX", fmt::format("{} tried on the {} target, {} differences", forms.rows,
                                                own.target().name(), forms.differences.size())});
    std::ranges::copy(forms.differences, std::back_inserter(table.differences));
  }
  if (options.json) {
    print_json({{"target", lab.target().name()},
                {"compiler", lab.compiler().info().name},
                {"toolkit", lab.toolkit().version},
                {"healthy", healthy},
                {"checks", rows_json(rows)},
                {"operation_rows", table.rows},
                {"ptx_forms", forms.rows},
                {"differences", rows_json(table.differences)}});
  } else {
    print_rows("This machine", rows);
    print_rows("Differences", table.differences);
  }
  if (!healthy) return kExitMachine;
  return table.differences.empty() ? kExitDone : kExitBug;
}

}  // namespace

void add_doctor(Arguments& top) {
  const auto o = std::make_shared<DoctorArguments>();
  Arguments a = top.command("doctor", "Say what this machine can do, and run the self-test",
                            "  warpsmith doctor --operations --levels O0,O3");
  a.flag("--operations", o->operations,
         "Also compare every operation and form of PTX with the target at boundary values (default level: O0)");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return doctor_command(*o); });
}

}  // namespace warpsmith::cli
