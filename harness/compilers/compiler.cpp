#include "harness/compilers/compiler.hpp"

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

std::string Compiler::label(const std::string& release, const std::string& cuda) const {
  return fmt::format("{} {}{}", info_.title, release.empty() ? "" : release + " with CUDA ", cuda);
}

const Level* Compiler::find_level(std::string_view name) const {
  const auto found = std::ranges::find(levels_, name, &Level::name);
  return found == levels_.end() ? nullptr : &*found;
}

const Level& Compiler::level(std::string_view name) const {
  if (const Level* found = find_level(name)) return *found;
  std::string names;
  for (const Level& candidate : levels_) names += (names.empty() ? "" : ", ") + candidate.name;
  throw UsageError(fmt::format("there is no level {:?}; choose from {}", name, names));
}

Levels Compiler::parse_levels(std::string_view list) const {
  Levels chosen;
  for (const std::string& name : split(list, ',')) {
    const Level& named = level(trim(name));
    if (std::ranges::count(chosen, named.name, &Level::name) == 0) chosen.push_back(named);
  }
  return chosen;
}

const Level& Compiler::witness() const { return *std::ranges::find(levels_, Level::Role::Witness, &Level::role); }

const Level& Compiler::main_level() const { return *std::ranges::find(levels_, Level::Role::Main, &Level::role); }

const Level& Compiler::unoptimized() const {
  return *std::ranges::find_if(levels_, [](const Level& l) { return !l.optimizes.front_end && !l.optimizes.back_end; });
}

Level Compiler::level_for(const Case& subject, Level level) const {
  if (!subject.user().must_link || level.links()) return level;
  level.front_end.push_back(info_.relocatable);
  level.route = Route::Separate;
  return level;
}

Level Compiler::with_plain_back_end(Level level) const {
  level.back_end = witness().back_end;
  level.assembler = witness().assembler;
  level.optimizes.back_end = false;
  return level;
}

}  // namespace warpsmith
