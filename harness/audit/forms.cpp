#include "harness/audit/forms.hpp"

#include <fmt/ranges.h>

#include "generator/ptx/form/text.hpp"
#include "generator/ptx/grammar/generate.hpp"
#include "generator/ptx/language/ptx_language.hpp"
#include "harness/model/message.hpp"
#include "harness/model/oracle.hpp"
#include "harness/support/parallel.hpp"

namespace warpsmith {
namespace {

/// The instruction whose result lies at that byte of `out`, and what the thread has loaded for it.
std::string origin_of(const ptx::Program& probe, u32 offset) {
  const u32 within = offset % probe.row_bytes() / ptx::kStride * ptx::kStride;
  std::set<std::string_view> wanted;
  std::string text;
  std::optional<i64> row = offset / probe.row_bytes() * probe.row_bytes();
  for (const ptx::Statement& s : std::views::reverse(probe.kernel().body.value())) {
    bool matters = s.operands.size() == 2 && s.operands[0].text == "%dst" && s.operands[0].offset == row;
    ptx::each_written(s, [&](std::string_view name) { matters = wanted.erase(name) != 0 || matters; });
    if (!matters) continue;
    if (s.operands.back().text == "%src") {
      u64 value = 0;
      probe.launches[0].arguments[0].bytes.copy(reinterpret_cast<char*>(&value),
                                                ptx::register_bytes(probe.kernel(), s.operands[0].text).value_or(0),
                                                static_cast<size_t>(s.operands[1].offset.value_or(0)) + within);
      text.insert(0, fmt::format("{} = {:#x}; ", s.operands[0].text, value));
      continue;
    }
    if (!std::exchange(row, std::nullopt)) text.insert(0, ptx::print(s) + " ");
    ptx::each_read(s, [&](std::string_view name) {
      if (name != "%dst") wanted.insert(name);
    });
  }
  return text;
}

std::string explain_form(const Case& probe, const Verdict& verdict, std::span<const Outcome> outcomes) {
  if (!verdict.kind)
    return "not tried: " + std::ranges::find(outcomes, Outcome::State::Inconclusive, &Outcome::state)->reason();
  const std::string text = fmt::format("{} at {}: ", name_of(*verdict.kind), fmt::join(verdict.failing, ", "));
  if (!verdict.mismatch) return text + verdict.detail;
  const Mismatch& m = *verdict.mismatch;
  const ptx::Program& program = *ptx::as_ptx(probe.program());
  return fmt::format("{}a word is {:#x}, and the emulator says {:#x} ({} differ); {}", text, m.actual, m.expected,
                     m.wrong_words,
                     m.argument == program.argument("out") ? origin_of(program, m.offset) : "it is in memory");
}

}  // namespace

OperationCheck check_forms(const Lab& lab, std::span<const Level> levels) {
  std::vector<const ptx::Form*> forms;
  for (const ptx::FormGroup& group : ptx::form_groups()) {
    for (const ptx::Form& form : group.forms) {
      if (form.fits(lab.platform())) forms.push_back(&form);
    }
  }
  const size_t size = lab.compiler().info().unit_size;
  std::vector<std::vector<TextRow>> found((forms.size() + size - 1) / size);
  parallel_for(found.size(), lab.cores().count(), [&](size_t group) {
    std::vector<Case> cases;
    std::vector<std::string> names;
    for (size_t i = group * size; i < std::min(forms.size(), (group + 1) * size); ++i) {
      Random random(i);
      if (const ProgramPtr made = ptx::checked(ptx::probe_program(*forms[i], lab.platform(), random))) {
        cases.push_back(make_case(made));
        names.push_back(forms[i]->word);
      } else {
        found[group].push_back({forms[i]->word, "the reference refuses its probe"});
      }
    }
    const Outcomes outcomes = lab.run(pointers_to(cases), levels, {.build = {.minimal = true}});
    for (size_t i = 0; i < cases.size(); ++i) {
      const Verdict verdict = judge(cases[i].expected, outcomes[i]);
      if (verdict.kind || verdict.incomplete)
        found[group].push_back({names[i], explain_form(cases[i], verdict, outcomes[i])});
    }
  });
  OperationCheck result{.rows = forms.size(), .differences = {}};
  for (const auto& part : found) result.differences.insert(result.differences.end(), part.begin(), part.end());
  return result;
}

}  // namespace warpsmith
