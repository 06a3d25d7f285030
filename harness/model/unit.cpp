#include "harness/model/unit.hpp"

namespace warpsmith {
namespace {

std::string joined(const SourceFormat& format, size_t cases, std::span<const Member> members) {
  return cases == 1 ? std::string(members[0].source) : format.join(members);
}

std::vector<std::string> parts_of(const Case& one) {
  std::vector<std::string> parts = one.program() != nullptr ? one.program()->linked_sources() : one.user().parts;
  if (const auto* unit = std::get_if<GeneratedUnit>(&one.origin)) parts = unit->parts;
  return parts.empty() ? std::vector{one.source} : parts;
}

}  // namespace

const AnyProgram* Case::program() const {
  const auto* generated = std::get_if<Generated>(&origin);
  return generated != nullptr ? generated->program.get() : nullptr;
}

const Language* Case::language() const {
  if (const auto* unit = std::get_if<GeneratedUnit>(&origin)) return unit->language;
  return program() != nullptr ? &program()->language() : nullptr;
}

const UserSource& Case::user() const {
  static const UserSource none;
  if (is<UserProgram>()) return std::get<UserProgram>(origin);
  return is<UserKernel>() ? std::get<UserKernel>(origin) : none;
}

UserSource& Case::as_users() {
  if (is<UserProgram>()) return std::get<UserProgram>(origin);
  return is<UserKernel>() ? std::get<UserKernel>(origin) : origin.emplace<UserKernel>();
}

void Case::set_files(std::vector<std::string> all) {
  source = all.at(0);
  as_users().parts = all.size() > 1 ? std::move(all) : std::vector<std::string>{};
}

Case make_case(ProgramPtr program) {
  Kernel kernel = program->kernel();
  return {.source = std::move(kernel.source),
          .kernel = std::move(kernel.name),
          .needs = kernel.needs,
          .launches = std::move(kernel.launches),
          .expected = std::move(kernel.expected),
          .format = &program->language().source,
          .origin = Generated{std::move(program)}};
}

std::vector<Case> make_cases(std::span<const ProgramPtr> programs) {
  std::vector<Case> cases;
  std::ranges::transform(programs, std::back_inserter(cases), make_case);
  return cases;
}

Unit make_unit(std::vector<const Case*> cases) {
  Unit unit;
  std::vector<Member> members;
  for (const Case* one : cases) {
    unit.kernels.push_back(cases.size() == 1 ? one->kernel : member_kernel(members.size()));
    members.push_back({one->source, one->kernel, members.size()});
    unit.needs = unit.needs | one->needs;
    unit.minimal = unit.minimal || one->minimal;
  }
  if (!cases.empty()) unit.source = joined(*cases[0]->format, cases.size(), members);
  unit.cases = std::move(cases);
  return unit;
}

std::vector<std::string> linked_sources(const Unit& unit) {
  std::vector<std::vector<std::string>> parts;
  parts.reserve(unit.cases.size());
  for (const Case* one : unit.cases) parts.push_back(parts_of(*one));
  std::vector<std::string> sources;
  for (size_t part = 0; true; ++part) {
    std::vector<Member> members;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (part < parts[i].size()) members.push_back({parts[i][part], unit.cases[i]->kernel, i});
    }
    if (members.empty()) return sources;
    sources.push_back(joined(*unit.cases[0]->format, parts.size(), members));
  }
}

std::string part_file(size_t index) { return fmt::format("unit{}.cu", index + 1); }

Case case_in_unit(const Unit& unit, size_t index) {
  Case one = *unit.cases[index];
  one.source = unit.source;
  one.kernel = unit.kernels[index];
  // The using-declaration lets a reproducer name the kernel as it would a single one.
  if (one.format == &kCudaSource && unit.cases.size() > 1)
    one.source += fmt::format("using {}{};\n", unit.scope(index), one.kernel);
  one.needs = unit.needs;
  one.minimal = unit.minimal;
  one.origin = GeneratedUnit{one.language(), linked_sources(unit)};
  return one;
}

std::vector<const Case*> pointers_to(std::span<const Case> cases) {
  std::vector<const Case*> pointers;
  pointers.reserve(cases.size());
  for (const Case& one : cases) pointers.push_back(&one);
  return pointers;
}

}  // namespace warpsmith
