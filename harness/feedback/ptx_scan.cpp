// The facts of PTX: opcodes, which opcode's result feeds which, and the shapes of loops.
#include <charconv>
#include <unordered_map>

#include "harness/feedback/features.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// Loops past these are not looked at, since each is compared with every branch.
constexpr size_t kMaxLoops = 256;

bool in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%'; }

std::string_view name_at(std::string_view text) {
  return text.substr(0, static_cast<size_t>(std::ranges::find_if_not(text, in_name) - text.begin()));
}

/// Takes the text up to the separator, and the separator, off the front.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// The mnemonic and the last type, as in "cvt" and "s16". Pairs of whole opcodes would make every program new.
u64 family_of(std::string_view opcode) {
  return (stable_hash(opcode.substr(0, opcode.find('.'))) * 31) + stable_hash(opcode.substr(opcode.rfind('.') + 1));
}

class FunctionScan {
 public:
  explicit FunctionScan(std::string_view name) : function_{name} {}

  void statement(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of("{} \t"), text.size()));
    if (text.starts_with(".local") && contains(text, "[")) {
      u32 bytes = 0;
      std::from_chars(text.data() + text.find('[') + 1, text.data() + text.size(), bytes);
      function_.local_bytes += bytes;
    }
    if (const std::string_view label = name_at(text); !label.empty() && text.substr(label.size()).starts_with(':')) {
      labels_[label] = position_;
      return;
    }
    const std::string_view guard = text.starts_with('@') ? take(text, ' ') : "";
    const std::string_view opcode = text.substr(0, text.find_first_of(" \t"));
    if (opcode.empty() || std::islower(static_cast<unsigned char>(opcode[0])) == 0 || opcode.ends_with(',') ||
        opcode.starts_with("param"))
      return;
    instruction(guard, opcode, trim(text.substr(opcode.size())));
  }

  FunctionFacts finish() && {
    add_loops();
    return std::move(function_);
  }

 private:
  struct Branch {
    size_t from;
    size_t to;
  };

  void instruction(std::string_view guard, std::string_view opcode, std::string_view operands) {
    ++position_;
    function_.facts.push_back({Aspect::PtxOpcode, stable_hash(opcode), guard.empty() ? 0U : 1U});
    if (opcode.starts_with("bra")) jumps_.emplace_back(position_, name_at(operands));
    const bool writes = operands.starts_with('%') || operands.starts_with('{');
    const std::string_view results = writes ? take(operands, operands.starts_with('{') ? '}' : ',') : "";
    u64 family = family_of(opcode);
    // A plain copy passes its source's opcode on.
    const bool copy = opcode.starts_with("mov.") && results.starts_with('%') && !contains(operands, "{");
    for (const std::string_view read : {guard, operands}) {
      each_register(read, [&](std::string_view name) {
        const auto writer = writers_.find(name);
        if (writer == writers_.end()) return;
        if (copy) {
          family = writer->second;
        } else {
          function_.facts.push_back({Aspect::PtxPair, writer->second, family});
        }
      });
    }
    each_register(results, [&](std::string_view name) { writers_[name] = family; });
  }

  static void each_register(std::string_view text, const auto& visit) {
    for (size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%')) {
      const std::string_view name = name_at(text.substr(at));
      visit(name);
      text.remove_prefix(at + name.size());
    }
  }

  /// A loop is the span of a backward branch. Its shape is its depth, its length, and its ways in and out.
  void add_loops() {
    std::vector<Branch> branches;
    std::vector<Branch> loops;
    for (const auto& [from, label] : jumps_) {
      const auto to = labels_.find(label);
      if (to == labels_.end()) continue;
      branches.push_back({from, to->second});
      if (to->second < from && loops.size() < kMaxLoops) loops.push_back(branches.back());
    }
    for (const Branch& loop : loops) {
      auto inside = [&](size_t position) { return position > loop.to && position <= loop.from; };
      auto few = [](auto count) { return std::min<u64>(static_cast<u64>(count), 3); };
      const u64 depth = few(std::ranges::count_if(
          loops, [&](const Branch& outer) { return outer.to < loop.to && outer.from >= loop.from; }));
      const u64 entries = few(std::ranges::count_if(
          branches, [&](const Branch& b) { return !inside(b.from) && b.to > loop.to && b.to < loop.from; }));
      const u64 exits = few(std::ranges::count_if(
          branches, [&](const Branch& b) { return inside(b.from) && (b.to < loop.to || b.to >= loop.from); }));
      function_.facts.push_back({Aspect::PtxLoop, (depth * 16) + (entries * 4) + exits, bucket(loop.from - loop.to)});
    }
  }

  FunctionFacts function_;
  size_t position_ = 0;  ///< Instructions so far. A label stands at the position of the one before it.
  std::unordered_map<std::string_view, u64> writers_;
  std::unordered_map<std::string_view, size_t> labels_;
  std::vector<std::pair<size_t, std::string_view>> jumps_;
};

/// From a line such as ".func (.param .b32 result) name(".
std::string_view declared_name(std::string_view line) {
  for (const std::string_view keyword : {".entry", ".func"}) {
    const size_t at = line.find(keyword);
    if (at == std::string_view::npos) continue;
    std::string_view rest = trim(line.substr(at + keyword.size()));
    if (rest.starts_with('(')) take(rest, ')');
    return name_at(trim(rest));
  }
  return "";
}

}  // namespace

std::vector<FunctionFacts> scan_ptx(std::string_view ptx) {
  std::vector<FunctionFacts> functions;
  if (ptx.size() > kMaxScannedBytes) return functions;
  std::string_view declared;
  std::optional<FunctionScan> body;
  // NVRTC puts the braces of a body on lines of their own, and indents all that is between them but labels.
  while (!ptx.empty()) {
    std::string_view line = take(ptx, '\n');
    if (line.starts_with(".section")) break;
    if (line.starts_with('.')) {
      if (const std::string_view name = declared_name(line); !name.empty()) declared = name;
    } else if (line == "{" && !body) {
      body.emplace(declared);
    } else if (line == "}" && body) {
      functions.push_back(std::move(*body).finish());
      body.reset();
    } else if (body) {
      for (line = line.substr(0, line.find("//")); !line.empty();) body->statement(take(line, ';'));
    }
  }
  return functions;
}

}  // namespace warpsmith
