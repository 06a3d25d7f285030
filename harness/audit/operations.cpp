#include "harness/audit/operations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "generator/cuda/grammar/probes.hpp"
#include "generator/cuda/language/cuda_language.hpp"

namespace warpsmith {
namespace {

constexpr size_t kRowsInACompile = 24;

std::string signature(const Operation& op) {
  std::string text = "(" + op.name;
  for (Scalar type : op.params) text += fmt::format(" {}", info(type).name);
  return text + ")";
}

std::string explain(const Case& probe, const Verdict& verdict, std::span<const Outcome> outcomes) {
  if (!verdict.kind)
    return "not tried: " + std::ranges::find(outcomes, Outcome::State::Inconclusive, &Outcome::state)->reason();
  std::string text = fmt::format("{} at {}", name_of(*verdict.kind), fmt::join(verdict.failing, ", "));
  if (!verdict.mismatch) return text + ": " + verdict.detail;
  const Mismatch& m = *verdict.mismatch;
  const Program& program = *as_cuda(probe.program());
  const size_t thread = m.offset * program.shape.threads() / probe.expected[0].buffers[m.argument].size();
  text += ": for";
  for (const Variable& v : program.globals) {
    if (!v.data.empty() && v.data[0].size() == program.shape.threads())
      text += fmt::format(" {:#x}", v.data[0][thread]);
  }
  if (text.ends_with("for")) text += fmt::format(" thread {}", thread);
  return text +
         fmt::format(" a word is {:#x}, and the table says {:#x} ({} differ)", m.actual, m.expected, m.wrong_words);
}

}  // namespace

OperationCheck check_operations(const Lab& lab, std::span<const Level> levels) {
  std::vector<const Operation*> rows;
  for (const Operation& op : operations()) {
    if (offers(lab.platform(), op)) rows.push_back(&op);
  }
  std::vector<std::vector<TextRow>> found((rows.size() + kRowsInACompile - 1) / kRowsInACompile);
  parallel_for(found.size(), lab.cores().count(), [&](size_t group) {
    std::vector<Case> cases;
    std::vector<std::string> names;
    for (size_t i = group * kRowsInACompile; i < std::min(rows.size(), (group + 1) * kRowsInACompile); ++i) {
      for (Program& program : probe_programs(*rows[i], lab.platform())) {
        const bool guarded = !names.empty() && names.back() == signature(*rows[i]);
        const ProgramPtr made = checked(std::move(program));
        if (!made) {
          found[group].push_back({signature(*rows[i]), "the reference refuses its probe"});
          continue;
        }
        cases.push_back(make_case(made));
        names.push_back(signature(*rows[i]) + (guarded ? " guarded" : ""));
      }
    }
    const Outcomes outcomes = lab.run(pointers_to(cases), levels, {.build = {.minimal = true}});
    for (size_t i = 0; i < cases.size(); ++i) {
      const Verdict verdict = judge(cases[i].expected, outcomes[i]);
      if (verdict.kind || verdict.incomplete)
        found[group].push_back({names[i], explain(cases[i], verdict, outcomes[i])});
    }
  });
  OperationCheck result{.rows = rows.size(), .differences = {}};
  for (const auto& part : found) result.differences.insert(result.differences.end(), part.begin(), part.end());
  return result;
}

}  // namespace warpsmith
