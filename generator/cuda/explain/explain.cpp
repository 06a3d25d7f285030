#include "generator/cuda/explain/explain.hpp"

#include "generator/cuda/edit/edit.hpp"
#include "generator/cuda/explain/misreadings.hpp"
#include "generator/cuda/explain/words.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"

namespace warpsmith {
namespace {

/// For each row of the table.
constexpr size_t kMostTries = 48;
constexpr size_t kMostStatementsLost = 32;
/// Fewer different values have some bits in common by chance.
constexpr size_t kTellingValues = 4;

class Explainer {
 public:
  Explainer(const Program& program, const Results& actual)
      : program_(program), actual_(actual), right_(run_reference(program).outputs) {}

  std::vector<Explanation> run() {
    if (!note_words()) return {};
    // Where some value has simply become a constant, many changes fit and none is the reason.
    const bool varied = wrong_values().size() >= kTellingValues;
    const bool distinctive = varied || are_few_wrong() || !constant_fits();
    auto try_rows = [&](bool loose, bool at_times, Fit fit) {
      for (const Misreading& row : misreadings()) {
        if (distinctive && row.loose == loose && row.at_times == at_times) try_row(row, fit);
      }
    };
    try_rows(false, false, Fit::AllWords);
    try_upper_bits();
    try_rows(false, true, Fit::WrongWords);
    std::ranges::stable_sort(found_, {}, [](const Explanation& one) {
      return std::ranges::find(misreadings(), one.name, &Misreading::name);
    });
    if (distinctive) try_lost_trips();
    if (found_.empty() && are_few_wrong()) try_rows(false, false, Fit::Places);
    try_lost_statements();
    if (varied) try_rows(true, false, Fit::AllWords);
    return std::move(found_);
  }

  std::set<std::string> partial_explanations() {
    if (!note_words()) return {};
    for (const Misreading& row : misreadings()) {
      if (row.leads) try_row(row, Fit::Places);
    }
    std::set<std::string> names;
    for (const Explanation& one : found_) names.insert(one.name);
    return names;
  }

 private:
  /// What a changed program must have in common with the actual results. Each is weaker than the one before.
  enum class Fit : u8 {
    AllWords,
    WrongWords,
    Places  ///< The same words are wrong, as where a compiler changes only some trips of a loop.
  };

  struct Word {
    size_t set;
    size_t argument;
    size_t offset;
  };

  static u32 word_in(const std::vector<std::string>& buffers, const Word& at) {
    // A changed program may print less, or nothing.
    const std::string_view bytes = at.argument < buffers.size() ? buffers[at.argument] : std::string_view();
    u32 word = 0;
    if (at.offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&word), sizeof word, at.offset);
    return word;
  }

  /// False if the results are right, or not of this program.
  bool note_words() {
    if (right_.size() != actual_.size()) return false;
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
    return !wrong_.empty();
  }

  [[nodiscard]] bool is_open(const std::string& name) const {
    return std::ranges::count(found_, name, &Explanation::name) == 0;
  }

  [[nodiscard]] std::set<u32> wrong_values() const {
    std::set<u32> values;
    for (const Word& at : wrong_) values.insert(word_in(actual_[at.set], at));
    return values;
  }

  /// Then which ones they are says much. A buffer has a row for each value, and a whole row that is wrong says nothing.
  [[nodiscard]] bool are_few_wrong() const {
    const Word& first = wrong_[0];
    // What is printed has no rows.
    if (first.argument >= kernel_parameters(program_).size()) return false;
    const Type& type = program_.globals[kernel_parameters(program_).at(first.argument)].type;
    const size_t columns = std::max<size_t>(type.dims[type.dims[1] != 0 ? 1 : 0], 1);
    const size_t element_size = layout_of(program_, type.base()).size;
    std::set<size_t> wrong_columns;
    for (const Word& at : wrong_) {
      if (at.set == first.set && at.argument == first.argument)
        wrong_columns.insert(at.offset / element_size % columns);
    }
    return 8 * wrong_columns.size() <= columns;
  }

  [[nodiscard]] bool fits(const Edit& edit, Fit fit = Fit::AllWords) const {
    Program changed = program_;
    edit.apply(changed);
    const ReferenceResult result = guard_and_run(changed);
    auto as_actual = [&](const Word& at) {
      return word_in(result.outputs[at.set].buffers, at) == word_in(actual_[at.set], at);
    };
    auto is_wrong = [&](const Word& at) {
      return word_in(result.outputs[at.set].buffers, at) != word_in(right_[at.set].buffers, at);
    };
    if (!result || (fit != Fit::WrongWords && !std::ranges::all_of(good_, as_actual))) return false;
    return fit == Fit::Places ? std::ranges::all_of(wrong_, is_wrong) : std::ranges::all_of(wrong_, as_actual);
  }

  static Expr as_wide(const Expr& e) { return convert(Scalar::U64, e); }

  static Edit put(size_t site, const Expr& instead) {
    return edit_value(site, [instead](Program&, Expr& at) { at = instead; });
  }

  [[nodiscard]] bool constant_fits() const {
    size_t tries = 0;
    bool found = false;
    each_value_site(program_, [&](size_t site, const Function&, const Expr& e) {
      if (e.kind == ExprKind::Constant || has_effect(e) || (!e.type.is_int() && e.type != Scalar::Bool)) return;
      for (const int value : {0, 1, -1})
        found = found || (tries++ < 3 * kMostTries && fits(put(site, constant(e.type.scalar, value))));
    });
    return found;
  }

  void try_row(const Misreading& row, Fit fit) {
    size_t tries = 0;
    each_value_site(program_, [&](size_t site, const Function&, const Expr& e) {
      const std::string name = std::string(row.name) + (row.loose ? ":" + trait_of(e) : "");
      if (tries >= kMostTries || !is_open(name)) return;
      for (const Misread& misread : row.of(e)) {
        if (tries++ >= kMostTries || !is_open(name)) return;
        if (fits(put(site, misread.instead), fit)) found_.push_back({name, misread.text, fit != Fit::Places});
      }
    });
  }

  void try_lost_trips() {
    size_t tries = 0;
    each_stmt_site(program_, [&](size_t site, const Function&, const Block& block, size_t index) {
      if (block[index].kind != StmtKind::For || !is_open("trips-lost") || tries++ >= kMostStatementsLost) return;
      auto stop_early = [](Program&, const StmtSite& at) {
        std::vector<Expr>& head = at.stmt().exprs;
        Expr goes_on = head[2];
        each_expr(goes_on, [&](Expr& e) { e = e == head[0] ? head[3] : e; });
        head[2] = select(head[2], goes_on, constant(Scalar::Bool, 0));
      };
      auto stop_at_once = [](Program&, const StmtSite& at) {
        Stmt& loop = at.stmt();
        loop.exprs[2] = select(operate("eq", {as_wide(loop.exprs[0]), as_wide(loop.exprs[1])}), loop.exprs[2],
                               constant(Scalar::Bool, 0));
      };
      if (fits(edit_stmt(site, stop_at_once))) {
        found_.push_back({"trips-lost", "a loop ends after its first trip"});
      } else if (fits(edit_stmt(site, stop_early))) {
        found_.push_back({"trips-lost", "a loop loses its last trip"});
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
        lost = {"no-effect-of-" + trait_of(s.exprs[0]), words_for(s.exprs[0]) + " has no effect"};
      } else if ((s.kind == StmtKind::Assign && s.exprs[0].kind != ExprKind::Local) || s.kind == StmtKind::Copy) {
        lost = {"missed:store", "a store is missed"};
      }
      if (lost.name.empty() || !is_open(lost.name) || tries++ >= kMostStatementsLost) return;
      if (fits(edit_stmt(site, [](Program&, const StmtSite& at) { at.replace({}); }))) found_.push_back(lost);
    });
  }

  [[nodiscard]] bool has_field_of(u32 bits) const {
    return std::ranges::any_of(program_.records, [&](const Record& record) {
      return std::ranges::count(record.fields, bits, &Field::bits) != 0;
    });
  }

  /// Bit-fields and some intrinsics narrow a value with no cast. If that is dropped, the low bits stay right.
  void try_upper_bits() {
    u32 differing = 0;
    std::set<u32> rights;
    for (const Word& at : wrong_) {
      differing |= word_in(right_[at.set].buffers, at) ^ word_in(actual_[at.set], at);
      rights.insert(word_in(right_[at.set].buffers, at));
    }
    const auto bits = static_cast<u32>(std::countr_zero(differing));
    if (bits == 0 || rights.size() < kTellingValues || !found_.empty() || !is_open("narrowing-dropped")) return;
    auto as_unsigned = [&](u32 v) { return v == low_bits(v, bits); };
    auto as_signed = [&](u32 v) { return v == static_cast<u32>(sign_extend(v, bits)); };
    auto all_fit = [&](const std::set<u32>& values) {
      return std::ranges::all_of(values, as_unsigned) || std::ranges::all_of(values, as_signed);
    };
    // A value that has overflowed a signed field may still fit an unsigned one. So may one with the wrong signedness,
    // which is why the field must be there.
    const bool overflows_field =
        has_field_of(bits) && !std::ranges::all_of(wrong_values(), as_signed) && std::ranges::all_of(rights, as_signed);
    if (all_fit(rights) && (overflows_field || !all_fit(wrong_values())))
      found_.push_back({"narrowing-dropped", fmt::format("a value of {} bits keeps the bits above them", bits)});
  }

  const Program& program_;
  const Results& actual_;
  std::vector<ExpectedOutput> right_;
  std::vector<Word> good_;
  std::vector<Word> wrong_;
  std::vector<Explanation> found_;
};

}  // namespace

std::vector<Explanation> explain(const Program& program, const Results& actual) {
  return actual.empty() ? std::vector<Explanation>{} : Explainer(program, actual).run();
}

std::set<std::string> partial_explanations(const Program& program, const Results& actual) {
  return actual.empty() ? std::set<std::string>{} : Explainer(program, actual).partial_explanations();
}

}  // namespace warpsmith
