#include "generator/ptx/program/forms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "generator/core/text.hpp"

namespace warpsmith::ptx {
namespace {

/// "a{b,}c" gives "abc" and "ac".
void expand(const std::string& pattern, std::vector<std::string>& words) {
  const size_t close = pattern.find('}');
  if (close == std::string::npos) return words.push_back(pattern);
  const size_t open = pattern.rfind('{', close);
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1) + ",", ','))
    expand(pattern.substr(0, open) + choice + pattern.substr(close + 1), words);
}

bool is_type(std::string_view part) {
  if (part.starts_with("bf")) part.remove_prefix(1);
  return part == "pred" ||
         (part.size() > 1 && contains("bsufe", part.substr(0, 1)) && std::isdigit(static_cast<u8>(part[1])) != 0);
}

void set_type(OperandForm& o, const std::string& type) {
  using enum Pool;
  static const std::map<std::string, Pool> named{
      {"pred", Pred}, {"f32", F32},     {"f64", F64},       {"f16", F16},
      {"bf16", BF16}, {"f16x2", F16x2}, {"bf16x2", BF16x2}, {"approx", Approximate},
      {"u16x2", B32}, {"s16x2", B32},   {"e4m3x2", B16},    {"e5m2x2", B16}};
  if (const auto found = named.find(type); found != named.end()) {
    o.pool = found->second;
    o.bits = 8 * info(o.pool).bytes;
    // The ISA has no literals of these types.
    o.only_registers = o.only_registers || o.pool >= F16 || type.ends_with("x2");
  } else {
    o.bits = static_cast<u32>(std::stoul(type.substr(1)));
    o.pool = o.bits == 64 ? B64 : (o.bits == 32 ? B32 : B16);
  }
  o.may_be_wider = o.may_be_wider && is_integer(o.pool) && !type.ends_with("x2");
}

/// rows.cpp explains the notation.
OperandForm read_operand(std::string text, const std::vector<std::string>& parts) {
  using enum OperandForm::Kind;
  OperandForm o;
  auto take = [&](std::string_view mark) {
    const size_t at = text.find(mark);
    if (at != std::string::npos) text.erase(at, mark.size());
    return at != std::string::npos;
  };
  if (take("[]")) return {.kind = Address};
  if (take("#")) {
    const std::vector<std::string> range = split(text, '-');
    return {.kind = Immediate, .least = std::stoull(range.front()), .most = std::stoull(range.back())};
  }
  o.kind = take("=") ? Result : Source;
  o.has_predicate = take("||");
  o.may_have_predicate = take("|");
  o.only_registers = take("%");
  o.may_be_wider = take("+");
  o.may_be_negated = take("!");
  o.may_select = take("@");
  o.counts_bits = take("~");
  if (const size_t at = text.find('<'); at != std::string::npos) {
    o.most = std::stoull(text.substr(at + 1)) - 1;
    text.resize(at);
  }
  if (std::isdigit(static_cast<u8>(text[0])) != 0)
    o.elements = static_cast<u32>(std::exchange(text, text.substr(2))[0] - '0');
  const bool as_word_says = take("*");
  std::vector<std::string> types;
  for (const std::string& part : parts) {
    if (is_type(part)) types.push_back(part);
    if (as_word_says && (part == "v2" || part == "v4")) o.elements = static_cast<u32>(part[1] - '0');
  }
  if (text == "w") text = types.at(0).ends_with("16") ? "b32" : "b64";
  set_type(o, text.size() == 1 ? types.at(static_cast<size_t>(text[0] - 'a')) : text);
  return o;
}

FormGroup group_of(const FormRow& row) {
  FormGroup group{{}, row.weight};
  std::vector<std::string> words;
  expand(row.words, words);
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  for (std::string& word : words) {
    const std::vector<std::string> parts = split(word, '.');
    Form& form = group.forms.emplace_back(Form{std::move(word), {}, row.theme, row.arch, row.toolkit});
    for (const std::string& operand : split(row.operands, ' ')) form.operands.push_back(read_operand(operand, parts));
  }
  return group;
}

}  // namespace

std::optional<Pool> pool_of(std::string_view name) {
  if (name.size() < 3 || name.find_first_not_of("0123456789", 2) != std::string_view::npos) return std::nullopt;
  const auto found = std::ranges::find(kPools, name.substr(0, 2), &PoolInfo::prefix);
  return found != kPools.end() ? std::optional(static_cast<Pool>(found - kPools.begin())) : std::nullopt;
}

std::string bit_type(u32 bytes) { return bytes == 0 ? "pred" : fmt::format("b{}", 8 * bytes); }

std::span<const FormGroup> form_groups() {
  static const std::vector<FormGroup> groups = [] {
    std::vector<FormGroup> all;
    for (const FormRow& row : form_rows()) {
      all.push_back(group_of(row));
      for (Form& form : all.back().forms) form.group = static_cast<u32>(all.size() - 1);
    }
    return all;
  }();
  return groups;
}

const Form* find_form(std::string_view word) {
  static const auto by_word = [] {
    std::unordered_map<std::string_view, const Form*> index;
    for (const FormGroup& group : form_groups()) {
      for (const Form& form : group.forms) index.emplace(form.word, &form);
    }
    return index;
  }();
  const auto found = by_word.find(word);
  return found != by_word.end() ? found->second : nullptr;
}

std::string family_of(std::string_view word) {
  const std::vector<std::string> parts = split(word, '.');
  std::string family = parts.empty() ? "" : parts[0];
  if (has_word("set setp slct testp selp mov", family)) return family;
  // These share the carry flag, and those one routine.
  if (has_word("addc subc madc", family) || contains(word, ".cc.")) return "carry";
  if (family == "rem") family = "div";
  const bool converts = family == "cvt";
  size_t types = converts ? 2 : 1;
  for (const std::string& part : parts) {
    if (has_word("hi wide sat approx shared local const param async bulk tensor sp", part)) family += "." + part;
    if (!is_type(part) || types == 0) continue;
    --types;
    const bool is_float = part[0] == 'f' || part[0] == 'e' || part.starts_with("bf");
    if (is_float) {
      family += part == "f32" || part == "f64" ? "." + part : ".half";
    } else if (part == "pred" || converts) {
      family += converts ? ".int" : ".pred";
    } else {
      family += part.ends_with("32") || part.ends_with("64") ? ".i" + part.substr(1) : ".narrow";
    }
  }
  return family;
}

}  // namespace warpsmith::ptx
