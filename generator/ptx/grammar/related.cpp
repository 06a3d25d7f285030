// Instructions that are related to others. Most of an optimizer's rules need such a relation, and chance seldom makes
// one.
#include <algorithm>

#include "generator/core/text.hpp"
#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

/// A form of the same line of the table, mostly one that differs in a single modifier or type.
const Form& sibling_of(const Form& form, Random& random) {
  constexpr u32 kDraws = 12;
  auto shared = [&](const Form& other) {
    const auto front = std::ranges::mismatch(form.word, other.word).in1 - form.word.begin();
    const auto back =
        std::mismatch(form.word.rbegin(), form.word.rend(), other.word.rbegin(), other.word.rend()).first -
        form.word.rbegin();
    return &other == &form ? 0 : front + back;
  };
  const Form* best = &form;
  for (u32 i = 0; i < kDraws; ++i) {
    const Form& other = random.pick(form_groups()[form.group].forms);
    if (shared(other) > shared(*best)) best = &other;
  }
  return *best;
}

/// The place beside an access, with which it could be joined to one of twice the width.
std::string neighbour_of(const std::string& address, u32 bytes) {
  const size_t plus = address.find('+');
  return fmt::format("{}+{}]", address.substr(0, plus), std::stoi(address.substr(plus + 1)) ^ static_cast<int>(bytes));
}

/// Changes the copy of an instruction, whose result has been `result`.
void vary(Maker& m, Written& copy, const std::string& result) {
  const std::vector<OperandForm>& forms = copy.form->operands;
  std::vector<std::string>& operands = copy.operands;
  const size_t one = m.random.below(forms.size());
  const size_t other = m.random.below(forms.size());
  const bool is_source = forms[one].kind == OperandForm::Kind::Source;
  switch (m.random.below(5)) {
    case 0:
      if (is_source && forms[one] == forms[other]) std::swap(operands[one], operands[other]);
      break;
    case 1:
      if (is_source && forms[one].elements == 0 && forms[one].most == 0 && pool_of(result) == forms[one].pool)
        operands[one] = result;
      break;
    case 2:
      // The two arms of a choice.
      copy.guard = copy.guard.empty()
                       ? guard(m)
                       : (copy.guard[1] == '!' ? "@" + copy.guard.substr(2) : "@!" + copy.guard.substr(1));
      if (forms[0].kind == OperandForm::Kind::Result && pool_of(result) == forms[0].pool && !copy.guard.empty() &&
          !forms[0].has_predicate)
        operands[0] = result;
      [[fallthrough]];
    case 3:
      if (is_source) operands[one].clear();
      break;
    default: break;
  }
}

}  // namespace

bool add_echo(Maker& m, bool pure) {
  const std::vector<Written>& written = m.f.written;
  if (written.empty()) return false;
  const size_t back = m.random.percent(60) ? 0 : m.random.below(std::min<size_t>(written.size(), 8));
  const Written old = written[written.size() - 1 - back];
  const Form& form = m.random.percent(45) ? *old.form : sibling_of(*old.form, m.random);
  if ((pure && form.theme >= Theme::Memory) || form.operands.empty() || !is_possible(m, form)) return false;
  Written copy{&form, old.guard, old.operands};
  const bool same_data = form.operands == old.form->operands;
  for (size_t i = 0; i < form.operands.size(); ++i) {
    const OperandForm& o = form.operands[i];
    std::string& text = copy.operands[i];
    // Scratch registers have been given other values since.
    const bool is_stale = std::ranges::any_of(std::array{"%s0", "%s1", "%s2", "%s3", "%l0", "%l1", "%j"},
                                              [&](const char* name) { return contains(text, name); });
    if (o.kind == OperandForm::Kind::Result || o != old.form->operands[i] || is_stale) text.clear();
    if (o.kind != OperandForm::Kind::Address || text.empty()) continue;
    const OperandForm& data = form.operands[i == 0 ? 1 : 0];
    if (&form != old.form || !same_data || form.theme == Theme::Matrices || contains(text, "%i")) {
      text.clear();
    } else if (m.random.percent(70)) {
      text = neighbour_of(text, data.bits / 8 * std::max(data.elements, 1U));
    }
  }
  vary(m, copy, old.operands[0]);
  add_instruction(m, form, &copy);
  return true;
}

std::string bounded_register(Maker& m, Pool pool) {
  Random& random = m.random;
  const std::string value = read_register(m, pool);
  const std::string one = literal_of(pool, draw_constant(m, pool));
  const std::string other = literal_of(pool, draw_constant(m, pool));
  const std::string choice = read_register(m, Pool::Pred);
  std::string name = write_register(m, pool);
  const u32 bits = 8 * info(pool).bytes;
  const char sign = is_integer(pool) ? random.one_of({'u', 's'}) : 'f';
  switch (random.below(is_integer(pool) ? 6 : 2)) {
    case 0: m.emit("selp.{}{} {}, {}, {}, {};", sign, bits, name, one, other, choice); break;
    case 1: m.emit("{}.{}{} {}, {}, {};", random.one_of({"min", "max"}), sign, bits, name, value, one); break;
    case 2: m.emit("{}.b{} {}, {}, {};", random.one_of({"and", "and", "or"}), bits, name, value, one); break;
    case 3: m.emit("shl.b{} {}, {}, {};", bits, name, value, m.last_constant = random.below(bits)); break;
    case 4: m.emit("shr.{}{} {}, {}, {};", sign, bits, name, value, m.last_constant = random.below(bits)); break;
    default: m.emit("cvt.{0}{1}.{0}{2} {3}, {4};", sign, bits, random.one_of({8U, bits / 2}), name, value);
  }
  return name;
}

}  // namespace warpsmith::ptx
