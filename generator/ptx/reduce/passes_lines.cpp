// Passes that delete lines. A deleted line leaves kDeleted behind, so any of these edits can be combined.
#include <map>
#include <set>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/program/adopt.hpp"
#include "generator/ptx/reduce/reduce.hpp"

namespace warpsmith::ptx {
namespace {

using Names = std::set<std::string_view>;

/// The carry flag, as if it were a register.
constexpr std::string_view kCarry = "carry";

bool has_effect(const Statement& s) {
  return !writes_first_operand(s) || has_word("atom bar barrier mbarrier", s.mnemonic());
}

/// One pass from the end. Returns whether the registers that are live at some label have grown.
bool find_live(const Body& body, std::map<std::string_view, Names>& at_labels, const Names& at_end,
               std::vector<bool>& needed, Names& live) {
  bool grown = false;
  live = at_end;
  for (size_t i = body.size(); i-- > 0;) {
    const Statement& s = body[i];
    if (s.kind == Statement::Kind::Label) {
      Names& known = at_labels[s.word];
      const size_t before = known.size();
      known.insert(live.begin(), live.end());
      grown = grown || known.size() != before;
    }
    if (!s.is_instruction()) continue;
    if (s.guard.empty() && has_word("bra brx ret exit", s.mnemonic())) live.clear();
    for (const auto& [label, names] : at_labels) {
      if (s.mnemonic() == "brx" || (s.mnemonic() == "bra" && label == s.rest()))
        live.insert(names.begin(), names.end());
    }
    if (s.mnemonic() == "ret") live.insert(at_end.begin(), at_end.end());
    const bool sets_carry = contains(s.word, ".cc");
    needed[i] = needed[i] || has_effect(s) || (sets_carry && live.contains(kCarry));
    each_written(s, [&](std::string_view name) { needed[i] = needed[i] || live.contains(name); });
    if (!needed[i]) continue;
    if (s.guard.empty()) each_written(s, [&](std::string_view name) { live.erase(name); });
    if (s.guard.empty() && sets_carry) live.erase(kCarry);
    each_read(s, [&](std::string_view name) { live.insert(name); });
    if (has_word("addc subc madc", s.mnemonic())) live.insert(kCarry);
  }
  return grown;
}

/// Adds to the instructions that are `needed`, and returns the names that are live at the start.
Names live_at_start(const Function& function, const Body& body, std::vector<bool>& needed) {
  Names results;
  for (const Declaration& d : function.results) results.insert(d.name);
  std::map<std::string_view, Names> at_labels;
  Names live;
  while (find_live(body, at_labels, results, needed, live)) {
  }
  return live;
}

void delete_all(Program& program, std::span<const At> places) {
  for (const At& at : places) at.in(program) = kDeleted;
}

std::vector<At> output_stores(const Program& program) {
  std::vector<At> stores;
  each_body(program, [&](size_t item, const Body& body) {
    for (size_t i = Sections(body).outputs; i < body.size(); ++i) {
      if (body[i].word.starts_with("st.global")) stores.push_back({item, i});
    }
  });
  return stores;
}

}  // namespace

void remove_dead_code(Program& program) {
  each_function(program.module, [](Function& function) {
    if (!function.body) return;
    Body& body = *function.body;
    std::vector<bool> needed(body.size());
    live_at_start(function, body, needed);
    for (size_t i = 0; i < body.size(); ++i) {
      if (!needed[i] && body[i].is_instruction()) body[i] = kDeleted;
    }
  });
}

size_t count_unset(const Program& program) {
  size_t count = 0;
  each_function(program.module, [&](const Function& function) {
    if (!function.body) return;
    std::vector<bool> needed(function.body->size(), true);
    for (const std::string_view name : live_at_start(function, *function.body, needed)) {
      const bool is_parameter = std::ranges::count(function.parameters, name, &Declaration::name) != 0;
      count += name == kCarry || (!is_parameter && register_bytes(function, name)) ? 1 : 0;
    }
  });
  return count;
}

Edits keep_one_output(const Program& program) {
  const std::vector<At> stores = output_stores(program);
  Edits edits;
  for (size_t i = 0; stores.size() > 1 && i < stores.size(); ++i) {
    edits.push_back({kWholeProgram, [stores, i](Program& p) {
                       delete_all(p, std::span(stores).first(i));
                       delete_all(p, std::span(stores).subspan(i + 1));
                       remove_dead_code(p);
                     }});
  }
  for (const bool first : {true, false}) {
    const auto half = static_cast<std::ptrdiff_t>(stores.size() / 2);
    const std::vector<At> gone(stores.begin() + (first ? 0 : half), first ? stores.begin() + half : stores.end());
    edits.push_back({kWholeProgram, [gone](Program& p) {
                       delete_all(p, gone);
                       remove_dead_code(p);
                     }});
  }
  edits.push_back({kWholeProgram, remove_dead_code});
  return edits;
}

Edits delete_large_parts(const Program& program) {
  Edits edits{{kWholeProgram, drop_debug_information}};
  each_body(program, [&](size_t item, const Body&) {
    const Function& function = std::get<Function>(program.module.items[item]);
    if (!function.kernel) return;
    edits.push_back({kWholeProgram, [item, own = function.name == kKernel](Program& p) {
                       if (own) return void(At{item, 0}.body(p) = parse_statements("ret;"));
                       p.module.items.erase(p.module.items.begin() + static_cast<std::ptrdiff_t>(item));
                     }});
  });
  return edits;
}

Edits delete_dead_code(const Program& /*program*/) { return {{kWholeProgram, remove_dead_code}}; }

Edits delete_runs(const Program& program) {
  std::vector<At> all;
  each_tested(program, [&](At at, const Statement&) { all.push_back(at); });
  Edits edits;
  for (size_t length = std::bit_floor(all.size()) / 2; length >= 2; length /= 2) {
    for (size_t first = 0; first < all.size(); first += length) {
      const auto run = std::span(all).subspan(first, std::min(length, all.size() - first));
      edits.push_back(
          {edits.size() + 1, [gone = std::vector(run.begin(), run.end())](Program& p) { delete_all(p, gone); }});
    }
  }
  return edits;
}

Edits delete_instructions(const Program& program) {
  Edits edits;
  auto add = [&](std::vector<At> gone) {
    edits.push_back({edits.size() + 1, [gone = std::move(gone)](Program& p) { delete_all(p, gone); }});
  };
  each_body(program, [&](size_t item, const Body& body) {
    std::vector<At> scope;
    const Sections sections(body);
    for (size_t i = 0; i < body.size(); ++i) {
      const Statement& s = body[i];
      // The instructions of a call are valid only together.
      if (s.kind == Statement::Kind::Open) scope.clear();
      if (s.kind == Statement::Kind::Close && scope.size() > 1) add(std::exchange(scope, {}));
      if (!s.is_instruction() && s.word != ".pragma") continue;
      scope.push_back({item, i});
      if (i < sections.outputs || s.mnemonic() != "ret") add({{item, i}});
    }
  });
  for (const Statement& directive : program.kernel().tuning)
    edits.push_back({edits.size() + 1, [directive](Program& p) { std::erase(p.kernel().tuning, directive); }});
  return edits;
}

Edits grow_prologue(const Program& program) {
  Edits edits;
  each_tested(program, [&](At at, const Statement& s) {
    const bool is_input =
        s.operands.size() == 2 &&
        (s.mnemonic() == "mov" ? s.operands[1].kind == Operand::Kind::Number || s.operands[1].text.ends_with("id.x")
         : s.word.starts_with("ld.global.b") ? s.operands[1].text == "%src"
                                             : has_word("ld.param.u64 ld.param.b64 cvta.to.global.u64", s.word));
    if (!is_input || !s.guard.empty()) return;
    edits.push_back({kWholeProgram, [at](Program& p) {
                       Body& body = at.body(p);
                       const size_t test = Sections(body).test;
                       const auto own = body.begin() + static_cast<std::ptrdiff_t>(at.index);
                       if (test != 0) std::rotate(body.begin() + static_cast<std::ptrdiff_t>(test - 1), own, own + 1);
                     }});
  });
  return edits;
}

}  // namespace warpsmith::ptx
