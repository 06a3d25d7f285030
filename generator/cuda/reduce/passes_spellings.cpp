#include <set>

#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/reduce/passes.hpp"

namespace warpsmith::passes {

Edits drop_whole_spellings(const Program& program) {
  std::set<const Spelling*> used;
  each_node(program, [&](const Node&, const Spelling* spelling) { used.insert(spelling); });
  used.erase(nullptr);
  Edits edits;
  auto add = [&](size_t site, const SpellingTest& test) {
    edits.push_back({site, [test](Program& p) { drop_spellings(p, test); }});
  };
  if (!used.empty()) add(kWholeProgram, is_any);
  if (program.cpp20) edits.push_back({1, [](Program& p) { p.cpp20 = false; }});
  for (const Spelling* spelling : used)
    add(edits.size() + 1, [spelling](const Spelling& one) { return &one == spelling; });
  return edits;
}

Edits drop_single_spellings(const Program& program) {
  Edits edits;
  size_t site = 0;
  each_node(program, [&](const Node&, const Spelling* spelling) {
    ++site;
    if (spelling == nullptr) return;
    edits.push_back({site, [site](Program& p) {
                       size_t at = 0;
                       each_node(p, [&](const Node&, const Spelling*& own) { own = ++at == site ? nullptr : own; });
                     }});
  });
  return edits;
}

}  // namespace warpsmith::passes
