#include "generator/ptx/machine/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "generator/ptx/machine/decode.hpp"

namespace warpsmith::ptx {
namespace {

constexpr u64 kCodeBase = u64{1} << 40;
constexpr u64 kCodeStride = 256;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

std::optional<Space> space_named(std::string_view word) {
  if (word == "global") return Space::Global;
  // An address says by itself whether it is in another block.
  if (is_one_of(word, {"shared", "shared::cta", "shared::cluster"})) return Space::Shared;
  if (word == "const") return Space::Constant;
  if (is_one_of(word, {"param", "param::entry", "param::func"})) return Space::Param;
  return word == "local" ? std::optional(Space::Local) : std::nullopt;
}

Place place_of(const Declaration& d) {
  const u64 size = d.bytes().value_or(0);
  if (d.element_bytes() == 0 || d.space == "reg")
    throw Unsupported(fmt::format("a variable or parameter of .{:.20} .{:.20}", d.space, d.type));
  if (size > largest_object(Space::Global))
    throw Unsupported(fmt::format("a variable whose size is not a number up to {}", largest_object(Space::Global)));
  if (d.alignment > kMaxAlignment) throw Unsupported(fmt::format("an alignment of over {}", kMaxAlignment));
  return {0, static_cast<u32>(size), std::bit_ceil(std::max(d.alignment, d.element_bytes()))};
}

void Image::load(const Module& module) {
  for (const auto& item : module.items) {
    const auto* s = std::get_if<Statement>(&item);
    if (s == nullptr) {
      add_function(std::get<Function>(item));
    } else if (s->word == ".version") {
      if (own_.size() > kMaxUnits) throw Unsupported(fmt::format("over {} units", kMaxUnits));
      unit_ = own_.size();
      own_.emplace_back();
    } else if (s->word == ".file") {
      add_file(*s);
    } else if (s->word == ".alias" || (s->word == ".address_size" && s->rest() != "64")) {
      throw Unsupported(s->word == ".alias" ? "an alias" : "addresses of 32 bits");
    } else {
      for (const Declaration& declaration : s->declared) add_global(declaration);
    }
  }
}

u32 Image::file_key(u64 number) const {
  return number < 255 ? static_cast<u32>((unit_ % kMaxUnits << 8) + number + 1) : 0;
}

void Image::add_file(const Statement& directive) {
  const std::vector<u64> numbers = numbers_of(directive);
  const u32 key = numbers.empty() ? 0 : file_key(numbers[0]);
  std::string_view path = directive.rest().substr(0, directive.rest().rfind('"'));
  path.remove_prefix(path.rfind('"') + 1);
  const bool is_library =
      std::ranges::any_of(std::array{"/usr/include/", "/include/c++/", "/lib/clang/", "/lib/gcc/", "-linux/include/",
                                     "/include/cccl/", "/cuda/include/", "/cuda_runtime/include/"},
                          [&](const char* part) { return path.find(part) != std::string_view::npos; });
  const bool in_toolkit = path.find("/include/", path.find("/cuda-")) != std::string_view::npos;
  if (key != 0 && !path.empty() && !is_library && !in_toolkit) files_[key] = path.substr(path.rfind('/') + 1);
}

u32 Image::read_place(const Statement& loc) const {
  const std::vector<u64> n = numbers_of(loc);
  return n.size() > 1 && n[1] != 0 && n[1] >> kLineBits == 0 ? file_key(n[0]) << kLineBits | static_cast<u32>(n[1]) : 0;
}

std::string Image::place_name(u32 place) const {
  return is_users(place)
             ? fmt::format("{}({})", files_.at(place >> kLineBits).substr(0, 100), place % (1U << kLineBits))
             : "";
}

void Image::add_global(const Declaration& declaration) {
  const std::optional<Space> space = space_named(declaration.space);
  if (!space || *space >= Space::Param) throw Unsupported(fmt::format("a variable in .{:.20}", declaration.space));
  Symbols& symbols = declaration.linkage.empty() ? own_.back() : linked_;
  if (declaration.linkage == "extern" && symbols.contains(declaration.name)) return;
  // The name comes first, since an initializer may hold the variable's own address.
  symbols[declaration.name] = {*space, address_of(kFirstVariable + static_cast<u32>(variables_.size()), *space)};
  symbols[declaration.name] = add_variable(*space, declaration);
}

void Image::add_function(const Function& function) {
  if (function.parameters.size() > kMaxArguments) throw Unsupported(fmt::format("over {} parameters", kMaxArguments));
  Routine routine{.source = &function, .unit = unit_};
  const auto sized = std::ranges::find(function.tuning, ".reqnctapercluster", &Statement::word);
  if (sized != function.tuning.end()) {
    std::vector<u64> sizes = numbers_of(*sized);
    sizes.resize(3, 1);
    if (sizes[0] > kMaxClusterBlocks) throw Unsupported(fmt::format("clusters of over {} blocks", kMaxClusterBlocks));
    if (sizes[1] != 1 || sizes[2] != 1) throw Unsupported("clusters of several dimensions");
    routine.cluster_blocks = std::max(static_cast<u32>(sizes[0]), 1U);
  } else if (std::ranges::count(function.tuning, ".explicitcluster", &Statement::word) != 0) {
    throw Unsupported("clusters whose size the launch gives");
  }
  Symbols& symbols = function.linkage.empty() && !function.kernel ? own_.back() : linked_;
  const Symbol& symbol =
      symbols.try_emplace(function.name, Symbol{.address = kCodeBase + (kCodeStride * functions_.size())})
          .first->second;
  Routine* declared = function_at(symbol.address);
  if (declared == nullptr) {
    functions_.push_back(std::move(routine));
  } else if (function.body) {
    *declared = std::move(routine);
  }
}

std::string Image::initial_bytes(const Declaration& declaration) const {
  std::string bytes;
  for (const InitialValue& initial : initial_values(declaration)) {
    u128 value = initial.number.as(declaration.type);
    if (!initial.symbol.empty()) {
      const Symbol* symbol = find(initial.symbol);
      if (symbol == nullptr) throw Unsupported(fmt::format("the address of {:.60}", initial.symbol));
      const bool converts = initial.generic && symbol->space != Space::Generic;
      value += converts ? to_generic(symbol->address, symbol->space) : symbol->address;
      value = (value & initial.mask) >> std::countr_zero(initial.mask);
    }
    bytes.append(reinterpret_cast<const char*>(&value), std::min<size_t>(declaration.element_bytes(), sizeof value));
  }
  return bytes;
}

Symbol Image::add_variable(Space space, const Declaration& declaration) {
  if (space == Space::Shared && !declaration.bytes()) return {space, address_of(kDynamicShared, space)};
  const u32 declared = place_of(declaration).size;
  std::string initial = initial_bytes(declaration);
  const size_t size = std::max<size_t>(declared, initial.size());
  const auto object = static_cast<u32>(kFirstVariable + variables_.size());
  variable_bytes_ += size;
  if (object == kMaxObjects) throw Unsupported(fmt::format("over {} variables", kMaxObjects - kFirstVariable));
  if (size > largest_object(space))
    throw Unsupported(fmt::format("a variable of over {} KiB", largest_object(space) >> 10));
  if (variable_bytes_ > kMaxVariableBytes)
    throw Unsupported(fmt::format("over {} MiB of variables", kMaxVariableBytes >> 20));
  const u32 skew = space == Space::Shared && next_skew_ + size <= kSkewedBytes ? next_skew_ : 0;
  if (space == Space::Shared) next_skew_ = (skew + static_cast<u32>(size) + kMaxAlignment - 1) & -kMaxAlignment;
  variables_.push_back({space, static_cast<u32>(size), std::move(initial), skew});
  return {space, address_of(object, space) + skew};
}

const Symbol* Image::find(std::string_view name) const {
  for (const Symbols* symbols : {&own_[unit_], &linked_}) {
    if (const auto found = symbols->find(name); found != symbols->end()) return &found->second;
  }
  return nullptr;
}

Routine* Image::function_at(u64 address) {
  const u64 index = (address - kCodeBase) / kCodeStride;
  return address % kCodeStride == 0 && index < functions_.size() ? &functions_[index] : nullptr;
}

const Code& Image::code_of(Routine& function) {
  if (!function.source->body) throw Unsupported(fmt::format("a call of {:.60}", function.source->name));
  if (!function.code) {
    unit_ = function.unit;
    function.code = std::make_unique<const Code>(decode(*this, *function.source));
  }
  return *function.code;
}

void Image::decode_all() {
  for (Routine& function : functions_) {
    if (function.source->body && !code_of(function).unsupported.empty())
      throw Unsupported(function.code->unsupported[0]);
  }
}

}  // namespace warpsmith::ptx
