#include "harness/compilers/ptx_inliner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// Braces, labels, lines of debug information, and statements without their semicolon.
using Items = std::vector<std::string>;

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_$%", {&c, 1}); }

/// The names and numbers of a text, each with the dots that it holds.
std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && (is_name_character(text[at]) || text[at] == '.')) ++at;
    if (at > start) words.push_back(text.substr(start, at - start));
  }
  return words;
}

std::string without_comments(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t length = 1;
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      at += std::min(rest[1] == '/' ? rest.find('\n') : std::min(rest.find("*/", 2), rest.size()) + 2, rest.size());
      continue;
    }
    if (rest[0] == '"') length = std::min(rest.find('"', 1), rest.size() - 1) + 1;
    out += rest.substr(0, length);
    at += length;
  }
  return out;
}

Items items_of(std::string_view body) {
  Items items;
  for (body = trim(body); !body.empty(); body = trim(body)) {
    const std::string_view name =
        body.substr(0, static_cast<size_t>(std::ranges::find_if_not(body, is_name_character) - body.begin()));
    const std::string_view after = trim(body.substr(name.size()));
    size_t length = 1;
    if (!name.empty() && after.starts_with(':')) {
      length = static_cast<size_t>(after.data() - body.data()) + 1;
    } else if (body[0] != '{' && body[0] != '}') {
      length = std::min(body.find(body.starts_with(".loc") && !body.starts_with(".local") ? '\n' : ';'), body.size());
    }
    items.emplace_back(trim(body.substr(0, length)));
    body.remove_prefix(length + (body.substr(length).starts_with(';') ? 1 : 0));
  }
  return items;
}

std::string text_of(const Items& items) {
  std::string text = "\n";
  for (const std::string& item : items) {
    const bool bare =
        item == "{" || item == "}" || item.ends_with(':') || (item.starts_with(".loc") && !item.starts_with(".local"));
    text += (item.ends_with(':') ? "" : "\t") + item + (bare ? "\n" : ";\n");
  }
  return text;
}

/// The register that stands for each parameter, by the parameter's name.
struct Slot {
  std::string reg;
  std::string bits;
};
using Slots = std::map<std::string, Slot, std::less<>>;

/// By NVPTX's names for registers. A constant fits any width.
bool has_width(std::string_view operand, std::string_view bits) {
  if (!operand.starts_with('%')) return std::isdigit(static_cast<unsigned char>(operand[0])) != 0;
  const std::string_view kind = operand.substr(0, operand.find_first_of("0123456789"));
  return bits == "32" ? kind == "%r" || kind == "%f" : kind == "%rd" || kind == "%fd";
}

/// The item with a move in place of a load or store of one of the slots. Nothing if it uses a slot in another way.
std::optional<std::string> with_registers(const std::string& item, const Slots& slots) {
  std::vector<std::string_view> words = words_of(item);
  const auto named = std::ranges::find_if(words, [&](std::string_view word) { return slots.contains(word); });
  if (named == words.end()) return item;
  const Slot& slot = slots.find(*named)->second;
  const auto place = named - words.begin();
  if (contains(item, "+0]") && named + 1 != words.end()) words.erase(named + 1);
  const bool loads = item.starts_with("ld.param.") && place == 2;
  const bool stores = item.starts_with("st.param.") && place == 1;
  if ((!loads && !stores) || words.size() != 3 || words[0].size() != 12 || !words[0].ends_with(slot.bits) ||
      !has_width(words[loads ? 1 : 2], slot.bits))
    return std::nullopt;
  const std::string_view type = words[0].substr(9);
  if (loads) return fmt::format("mov.{} {}, {}", type, words[1], slot.reg);
  return fmt::format("mov.{} {},{}", type, slot.reg, item.substr(item.rfind(',') + 1));
}

class Inliner {
 public:
  explicit Inliner(std::string_view ptx) : text_(without_comments(ptx)) {
    const std::string_view text = text_;
    size_t head = 0;
    size_t open = 0;
    for (size_t at = 0, depth = 0; at < text.size(); ++at) {
      if (text[at] == '"') at = std::min(text.find('"', at + 1), text.size() - 1);
      if (text[at] == '{' && depth++ == 0) open = at;
      const bool closes = text[at] == '}' && depth == 1;
      if (text[at] == '}' && depth != 0) --depth;
      if (closes) note_function(text.substr(head, open - head), text.substr(open + 1, at - open - 1));
      if (closes || (text[at] == ';' && depth == 0)) head = at + 1;
    }
  }

  /// Nothing if no call was inlined.
  std::optional<std::string> run() {
    std::string out;
    size_t copied = 0;
    for (Function& function : functions_) {
      const auto start = static_cast<size_t>(function.body.data() - text_.data());
      out.append(text_, copied, start - copied).append(text_of(expanded(function, 0)));
      copied = start + function.body.size();
    }
    return sites_ == 0 ? std::nullopt : std::optional(out.append(text_, copied));
  }

 private:
  struct Function {
    std::string_view body;
    std::vector<std::pair<std::string, std::string>> values{};  ///< Name and width of the result and the parameters.
    bool scalar = true;
    bool busy = false;
    std::optional<Items> items{};
  };

  void note_function(std::string_view head, std::string_view body) {
    const std::vector<std::string_view> words = words_of(head);
    auto word = std::ranges::find_if(words, [](std::string_view w) { return w == ".func" || w == ".entry"; });
    if (word == words.end()) return;
    Function function{.body = body, .scalar = *word == ".func" && !contains(head, "[")};
    std::string_view name;
    for (++word; word < words.end(); ++word) {
      if (*word == ".param" && words.end() - word > 2 && (word[1].ends_with("32") || word[1].ends_with("64"))) {
        function.values.emplace_back(word[2], word[1].substr(word[1].size() - 2));
        word += 2;
      } else if (name.empty() && !word->starts_with('.')) {
        name = *word;
      } else {
        function.scalar = false;
      }
    }
    by_name_[name] = functions_.size();
    functions_.push_back(std::move(function));
  }

  const Items& expanded(Function& function, size_t depth) {
    if (function.items) return *function.items;
    function.busy = true;
    Items out;
    std::vector<size_t> opened;
    for (std::string& item : items_of(function.body)) {
      if (item == "{") opened.push_back(out.size());
      out.push_back(std::move(item));
      if (out.back() != "}" || opened.empty()) continue;
      const auto block = std::span(out).subspan(opened.back());
      if (auto replacement = block.size() <= kMaxInlinedStatements ? inlined(block, depth) : std::nullopt) {
        out.resize(opened.back());
        std::ranges::move(*replacement, std::back_inserter(out));
      }
      opened.pop_back();
    }
    function.busy = false;
    return function.items.emplace(std::move(out));
  }

  /// The callee's items without its return, if it may be inlined.
  std::optional<std::span<const std::string>> wrapper(Function& callee, size_t depth) {
    if (!callee.scalar || callee.busy || (!callee.items && depth == kMaxInlineDepth)) return std::nullopt;
    const Items& items = expanded(callee, depth + 1);
    if (items.empty() || items.size() > kMaxInlinedStatements || items.back() != "ret") return std::nullopt;
    const auto rest = std::span(items).first(items.size() - 1);
    auto hinders = [](const std::string& item) {
      return std::ranges::any_of(words_of(item), [](std::string_view word) {
        const std::string_view stem = word.substr(0, word.find('.', 1));
        return stem == "ret" || stem == "call" || stem == "alloca" || stem == ".local" || stem == ".shared" ||
               stem == ".loc";
      });
    };
    return std::ranges::any_of(rest, hinders) ? std::nullopt : std::optional(rest);
  }

  /// For a block with one call: the same block with registers for its parameters, and the callee in it.
  std::optional<Items> inlined(std::span<const std::string> block, size_t depth) {
    auto is_call = [](const std::string& item) { return item.starts_with("call"); };
    if (std::ranges::count_if(block, is_call) != 1 || bytes_ > kMaxInlinedBytes) return std::nullopt;
    const auto call = std::ranges::find_if(block, is_call);
    std::vector<std::string_view> names = words_of(*call);
    names.erase(names.begin());
    const size_t place = call->find('(') < call->find(',') ? 1 : 0;
    if (names.size() <= place || !by_name_.contains(names[place])) return std::nullopt;
    Function& callee = functions_[by_name_[names[place]]];
    names.erase(names.begin() + static_cast<std::ptrdiff_t>(place));
    const auto body = names.size() == callee.values.size() ? wrapper(callee, depth) : std::nullopt;
    if (!body) return std::nullopt;

    Items out{"{"};
    Slots outer;
    Slots inner;
    for (size_t i = 0; i < names.size(); ++i) {
      const Slot slot{fmt::format("%inlined{}_{}", sites_, i), callee.values[i].second};
      outer[std::string(names[i])] = inner[callee.values[i].first] = slot;
      out.push_back(fmt::format(".reg .b{} {}", slot.bits, slot.reg));
    }
    auto append = [&](std::span<const std::string> items, const Slots& slots) {
      return std::ranges::all_of(items, [&](const std::string& item) {
        if (item.starts_with(".param") && slots.contains(words_of(item).back())) return true;
        auto changed = with_registers(item, slots);
        if (changed) out.push_back(std::move(*changed));
        return changed.has_value();
      });
    };
    if (!append({block.begin() + 1, call}, outer)) return std::nullopt;
    out.emplace_back("{");
    if (!append(*body, inner)) return std::nullopt;
    out.emplace_back("}");
    if (!append({call + 1, block.end()}, outer)) return std::nullopt;
    ++sites_;
    for (const std::string& item : out) bytes_ += item.size();
    return out;
  }

  std::string text_;
  std::vector<Function> functions_;
  std::map<std::string_view, size_t> by_name_;
  size_t sites_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

std::string inline_wrappers(std::string_view ptx) {
  if (ptx.size() > kMaxInlinedBytes) return std::string(ptx);
  return Inliner(ptx).run().value_or(std::string(ptx));
}

}  // namespace warpsmith
