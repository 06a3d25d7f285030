#include "generator/explain/explain.hpp"

#include "generator/edit/edit.hpp"
#include "generator/explain/misreadings.hpp"
#include "generator/explain/words.hpp"
#include "generator/program/walk.hpp"
#include "generator/reference/reference.hpp"
#include "generator/triggers/triggers.hpp"

namespace warpsmith {
namespace {

/// For each row of the table.
constexpr size_t kMostTries = 48;
constexpr size_t kMostStatementsLost = 32;
/// Fewer different values have some bits in common by chance.
constexpr size_t kTellingValues = 4;

class Explainer {
 public:
  Explainer(const Program& program, const Results& actual, std::span<const Explanation> only)
      : program_(program), actual_(actual), only_(only), right_(run_reference(program).outputs) {}

  std::vector<Explanation> run() {
    if (right_.size() != actual_.size() || !note_words() || wrong_.empty()) return {};
    for (const Misreading& row : misreadings()) {
      if (!row.at_times) try_row(row);
    }
    try_lost_statements();
    try_upper_bits();
    // What gives only the wrong words is weaker than what gives all.
    const bool settled = !found_.empty();
    for (const Misreading& row : misreadings()) {
      if (row.at_times && !settled) try_row(row);
    }
    return std::move(found_);
  }

 private:
  struct Word {
    size_t set;
    size_t argument;
    size_t offset;
  };

  static u32 word_in(const std::vector<std::string>& buffers, const Word& at) {
    const std::string& bytes = buffers[at.argument];
    u32 word = 0;
    std::memcpy(&word, &bytes[at.offset], std::min(sizeof word, bytes.size() - at.offset));
    return word;
  }

  /// False if the results are not of this program.
  bool note_words() {
    for (size_t set = 0; set < right_.size(); ++set) {
      const ExpectedOutput& right = right_[set];
      if (!std::ranges::equal(right.buffers, actual_[set], {}, &std::string::size, &std::string::size)) return false;
      for (size_t argument = 0; argument < right.buffers.size(); ++argument) {
        for (Word at{set, argument, 0}; at.offset < right.buffers[argument].size(); at.offset += sizeof(u32)) {
          auto covers = [&](const Tolerance& t) {
            return t.argument == argument && at.offset - t.offset < sizeof(double);
          };
          if (std::ranges::any_of(right.tolerances, covers)) continue;
          (word_in(right.buffers, at) == word_in(actual_[set], at) ? good_ : wrong_).push_back(at);
        }
      }
    }
    return true;
  }

  [[nodiscard]] bool is_open(const std::string& name) const {
    return std::ranges::count(found_, name, &Explanation::name) == 0 &&
           (only_.empty() || std::ranges::count(only_, name, &Explanation::name) != 0);
  }

  void try_change(const std::function<void(Program&)>& change, Explanation explanation, bool wrong_words_only) {
    Program changed = program_;
    change(changed);
    const ReferenceResult result = guard_and_run(changed);
    auto as_actual = [&](const Word& at) {
      return word_in(result.outputs[at.set].buffers, at) == word_in(actual_[at.set], at);
    };
    if (result && std::ranges::all_of(wrong_, as_actual) && (wrong_words_only || std::ranges::all_of(good_, as_actual)))
      found_.push_back(std::move(explanation));
  }

  void try_row(const Misreading& row) {
    size_t tries = 0;
    each_value_site(program_, [&](size_t site, const Function&, const Expr& e) {
      const std::string name = std::string(row.name) + (row.of_any_operation ? ":" + trait_of(e) : "");
      if (tries >= kMostTries || !is_open(name)) return;
      for (const Misread& misread : row.of(e)) {
        if (tries++ >= kMostTries || !is_open(name)) return;
        try_change(edit_value(site, [&](Program&, Expr& at) { at = misread.instead; }).apply, {name, misread.text},
                   row.at_times);
      }
    });
  }

  /// A stale load looks the same as a store that is lost.
  void try_lost_statements() {
    size_t tries = 0;
    each_stmt_site(program_, [&](size_t site, const Function&, const Block& block, size_t index) {
      const Stmt& s = block[index];
      Explanation lost;
      if (s.kind == StmtKind::Eval && s.exprs[0].kind == ExprKind::Apply) {
        lost = {"no-effect:" + trait_of(s.exprs[0]), words_for(s.exprs[0]) + " has no effect"};
      } else if ((s.kind == StmtKind::Assign && s.exprs[0].kind != ExprKind::Local) || s.kind == StmtKind::Copy) {
        lost = {"store-missed", "a store is missed"};
      }
      if (lost.name.empty() || !is_open(lost.name) || tries++ >= kMostStatementsLost) return;
      try_change(edit_stmt(site, [](Program&, const StmtSite& at) { at.replace({}); }).apply, lost, false);
    });
  }

  /// Bit-fields and some intrinsics narrow a value with no cast. If that is dropped, the low bits stay right.
  void try_upper_bits() {
    u32 differing = 0;
    std::set<u32> rights;
    std::set<u32> actuals;
    for (const Word& at : wrong_) {
      differing |= word_in(right_[at.set].buffers, at) ^ word_in(actual_[at.set], at);
      rights.insert(word_in(right_[at.set].buffers, at));
      actuals.insert(word_in(actual_[at.set], at));
    }
    const auto bits = static_cast<u32>(std::countr_zero(differing));
    if (bits == 0 || rights.size() < kTellingValues || !found_.empty() || !is_open("narrowing-dropped")) return;
    auto all_fit = [&](const std::set<u32>& values) {
      return std::ranges::all_of(values, [&](u32 v) { return v == low_bits(v, bits); }) ||
             std::ranges::all_of(values, [&](u32 v) { return v == static_cast<u32>(sign_extend(v, bits)); });
    };
    if (all_fit(rights) && !all_fit(actuals))
      found_.push_back({"narrowing-dropped", fmt::format("a value of {} bits keeps the bits above them", bits)});
  }

  const Program& program_;
  const Results& actual_;
  std::span<const Explanation> only_;
  std::vector<ExpectedOutput> right_;
  std::vector<Word> good_;
  std::vector<Word> wrong_;
  std::vector<Explanation> found_;
};

}  // namespace

std::vector<Explanation> explain(const Program& program, const Results& actual, std::span<const Explanation> only) {
  return Explainer(program, actual, only).run();
}

bool have_one_in_common(std::span<const Explanation> some, std::span<const Explanation> others) {
  return std::ranges::find_first_of(some, others, {}, &Explanation::name, &Explanation::name) != some.end();
}

}  // namespace warpsmith
