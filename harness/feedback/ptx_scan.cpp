// The facts of PTX: opcodes, which opcode's result feeds which, and the shapes of loops.
#include <charconv>
#include <unordered_map>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "harness/feedback/features.hpp"

namespace warpsmith {
namespace {

/// Loops past these are not looked at, since each is compared with every branch.
constexpr size_t kMaxLoops = 256;

/// The mnemonic and the last type, as in "cvt" and "s16". Pairs of whole opcodes would make every program new.
u64 family_of(std::string_view opcode) {
  return (stable_hash(opcode.substr(0, opcode.find('.'))) * 31) + stable_hash(opcode.substr(opcode.rfind('.') + 1));
}

class FunctionScan {
 public:
  explicit FunctionScan(const std::string& name) : function_{name} {}

  void statement(const ptx::Statement& s) {
    for (const ptx::Declaration& d : s.declared) {
      if (d.space == "local") function_.local_bytes += static_cast<u32>(d.bytes().value_or(0));
    }
    if (s.kind == ptx::Statement::Kind::Label) labels_[s.word] = position_;
    if (s.is_instruction()) instruction(s);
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

  void instruction(const ptx::Statement& s) {
    ++position_;
    function_.facts.push_back({Aspect::PtxOpcode, stable_hash(s.word), s.guard.empty() ? 0U : 1U});
    if (s.mnemonic() == "bra") jumps_.emplace_back(position_, s.rest());
    const bool writes = ptx::writes_first_operand(s);
    u64 family = family_of(s.word);
    // A plain copy passes its source's opcode on.
    const bool copy =
        s.mnemonic() == "mov" && std::ranges::count(s.operands, ptx::Operand::Kind::Vector, &ptx::Operand::kind) == 0;
    auto read = [&](std::string_view name) {
      const auto writer = writers_.find(name);
      if (writer == writers_.end()) return;
      if (copy) {
        family = writer->second;
      } else {
        function_.facts.push_back({Aspect::PtxPair, writer->second, family});
      }
    };
    read(s.guard);
    for (const ptx::Operand& operand : std::span(s.operands).subspan(writes ? 1 : 0))
      ptx::each_name(operand, [&](const ptx::Operand& name) { read(name.text); });
    if (writes) ptx::each_name(s.operands[0], [&](const ptx::Operand& name) { writers_[name.text] = family; });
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

}  // namespace

std::vector<FunctionFacts> scan_ptx(std::string_view ptx) {
  std::vector<FunctionFacts> functions;
  const ptx::Module module = ptx::parse_leniently(ptx);
  ptx::each_function(module, [&](const ptx::Function& function) {
    if (!function.body) return;
    FunctionScan scan(function.name);
    for (const ptx::Statement& s : *function.body) scan.statement(s);
    functions.push_back(std::move(scan).finish());
  });
  return functions;
}

}  // namespace warpsmith
