#include "harness/ptx/module.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/ptx/decode.hpp"

namespace warpsmith::ptx {
namespace {

constexpr u64 kCodeBase = u64{1} << 40;
constexpr u64 kCodeStride = 256;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Zero for a word that is no type.
u32 bytes_of(std::string_view type) {
  if (is_one_of(type, {".b8", ".u8", ".s8"})) return 1;
  if (is_one_of(type, {".b16", ".u16", ".s16", ".f16", ".bf16"})) return 2;
  if (is_one_of(type, {".b32", ".u32", ".s32", ".f32", ".f16x2", ".bf16x2"})) return 4;
  return is_one_of(type, {".b64", ".u64", ".s64", ".f64"}) ? 8 : 0;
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

std::vector<Declaration> read_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    if (parameters.size() == kMaxArguments) throw Unsupported(fmt::format("over {} parameters", kMaxArguments));
    lexer.expect(".param");
    parameters.push_back(read_declaration(lexer));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

Declaration read_declaration(Lexer& lexer) {
  Declaration d;
  if (lexer.accept(".attribute")) lexer.skip_past(")");
  if (lexer.accept(".align")) d.alignment = lexer.count(kMaxAlignment);
  d.element_bytes = bytes_of(lexer.peek());
  if (d.element_bytes == 0) lexer.refuse("a type");
  d.type = lexer.take().substr(1);
  d.alignment = std::bit_ceil(std::max(d.alignment, d.element_bytes));
  // These describe what a pointer points to, and change no meaning.
  while (lexer.peek().starts_with(".ptr") || is_one_of(lexer.peek(), {".global", ".shared", ".const", ".local"}))
    lexer.take();
  if (lexer.accept(".align")) lexer.literal();
  d.name = lexer.name();
  d.size = d.element_bytes;
  if (lexer.accept("[")) {
    d.size = lexer.peek() == "]"
                 ? std::nullopt
                 : std::optional(d.element_bytes * lexer.count(largest_object(Space::Global) / d.element_bytes));
    lexer.expect("]");
  }
  return d;
}

Module::Module(std::string_view text) {
  if (text.size() > kMaxModuleBytes) throw Unsupported(fmt::format("PTX of over {} MiB", kMaxModuleBytes >> 20));
  std::string_view linkage;
  for (Lexer lexer(text); !lexer.peek().empty();) {
    const std::string_view word = lexer.peek();
    const std::optional<Space> space = word[0] == '.' ? space_named(word.substr(1)) : std::nullopt;
    const std::string_view before = std::exchange(linkage, "");
    Symbols& symbols = before.empty() && word != ".entry" ? own_.back() : linked_;
    if (word == ".version") {
      if (own_.size() > kMaxUnits) throw Unsupported(fmt::format("over {} units", kMaxUnits));
      unit_ = own_.size();
      own_.emplace_back();
      lexer.skip_line();
    } else if (is_one_of(word, {".target", ".file"})) {
      if (word == ".file") read_file_name(lexer);
      lexer.skip_line();
    } else if (lexer.accept(".address_size")) {
      lexer.expect("64");
    } else if (is_one_of(word, {".visible", ".extern", ".weak", ".common"})) {
      linkage = lexer.take();
    } else if (lexer.accept(".pragma")) {
      lexer.skip_past(";");
    } else if (lexer.accept(".section")) {
      lexer.take();
      lexer.block();
    } else if (lexer.accept(".entry") || lexer.accept(".func")) {
      read_function(lexer, word == ".entry", symbols);
    } else if (space && *space < Space::Param) {
      lexer.take();
      read_variable(lexer, *space, symbols, before != ".extern");
    } else {
      lexer.refuse("a declaration");
    }
  }
}

u32 Module::file_key(u32 number) const {
  return number < 255 ? static_cast<u32>(unit_ % kMaxUnits << 8) + number + 1 : 0;
}

void Module::read_file_name(Lexer lexer) {
  lexer.take();
  const u32 key = file_key(lexer.count(UINT32_MAX));
  std::string_view path;
  while (lexer.peek().starts_with('"')) path = lexer.take();
  const bool is_library =
      std::ranges::any_of(std::array{"/usr/include/", "/include/c++/", "/lib/clang/", "/lib/gcc/", "-linux/include/",
                                     "/include/cccl/", "/cuda/include/", "/cuda_runtime/include/"},
                          [&](const char* part) { return path.find(part) != std::string_view::npos; });
  const bool in_toolkit = path.find("/include/", path.find("/cuda-")) != std::string_view::npos;
  if (key == 0 || path.size() < 3 || is_library || in_toolkit) return;
  path.remove_suffix(1);
  files_[key] = path.substr(path.find_last_of("/\"") + 1);
}

u32 Module::read_place(Lexer lexer) const {
  lexer.take();
  const u32 key = file_key(lexer.count(UINT32_MAX));
  const u32 line = lexer.count(UINT32_MAX);
  return line != 0 && line >> kLineBits == 0 ? key << kLineBits | line : 0;
}

std::string Module::place_name(u32 place) const {
  return is_users(place)
             ? fmt::format("{}({})", files_.at(place >> kLineBits).substr(0, 100), place % (1U << kLineBits))
             : "";
}

void Module::read_variable(Lexer& lexer, Space space, Symbols& symbols, bool defines) {
  const Declaration declaration = read_declaration(lexer);
  if (defines || !symbols.contains(declaration.name)) {
    // The name comes first, since an initializer may hold the variable's own address.
    symbols[declaration.name] = {space, address_of(kFirstVariable + static_cast<u32>(variables_.size()), space)};
    symbols[declaration.name] = add_variable(space, declaration, lexer);
  }
  lexer.expect(";");
}

void Module::read_function(Lexer& lexer, bool kernel, Symbols& symbols) {
  Function function{.name = {}, .kernel = kernel, .results = read_parameters(lexer), .unit = unit_};
  function.name = lexer.name();
  function.parameters = read_parameters(lexer);
  bool explicit_cluster = false;
  bool sized = false;
  // What stands before the body tunes the code, as `.maxntid` does.
  while (!is_one_of(lexer.peek(), {"{", ";", ""})) {
    const std::string_view word = lexer.take();
    if (word == ".pragma") lexer.skip_past(";");
    explicit_cluster = explicit_cluster || word == ".explicitcluster";
    if (word != ".reqnctapercluster") continue;
    sized = true;
    function.cluster_blocks = std::max(lexer.count(kMaxClusterBlocks), 1U);
    while (lexer.accept(",")) {
      if (lexer.count(kMaxClusterBlocks) != 1) throw Unsupported("clusters of several dimensions");
    }
  }
  if (explicit_cluster && !sized) throw Unsupported("clusters whose size the launch gives");
  if (!lexer.accept(";")) function.body = lexer.block();
  const Symbol& symbol =
      symbols.try_emplace(function.name, Symbol{.address = kCodeBase + (kCodeStride * functions_.size())})
          .first->second;
  Function* declared = function_at(symbol.address);
  if (declared == nullptr) {
    functions_.push_back(std::move(function));
  } else if (function.body) {
    *declared = std::move(function);
  }
}

u64 Module::read_address(Lexer& lexer) const {
  const bool generic = lexer.accept("generic");
  if (generic) lexer.expect("(");
  const Symbol* symbol = find(lexer.peek());
  if (symbol == nullptr) lexer.refuse("a declared name");
  lexer.take();
  if (generic) lexer.expect(")");
  const u64 offset = lexer.accept("+") ? lexer.literal().bits : 0;
  const bool converts = generic && symbol->space != Space::Generic;
  return (converts ? to_generic(symbol->address, symbol->space) : symbol->address) + offset;
}

std::string Module::read_initializer(Lexer& lexer, const Declaration& declaration) const {
  std::string bytes;
  const bool list = lexer.accept("{");
  do {
    u64 value = lexer.at_literal() ? lexer.literal().as(declaration.type) : read_address(lexer);
    // In an array of bytes, `0xff00(name)` is one byte of an address.
    if (value != 0 && lexer.accept("(")) {
      value = (read_address(lexer) & value) >> std::countr_zero(value);
      lexer.expect(")");
    }
    bytes.append(reinterpret_cast<const char*>(&value), declaration.element_bytes);
  } while (list && lexer.accept(","));
  if (list) lexer.expect("}");
  return bytes;
}

Symbol Module::add_variable(Space space, const Declaration& declaration, Lexer& lexer) {
  if (space == Space::Shared && !declaration.size) return {space, address_of(kDynamicShared, space)};
  std::string initial = lexer.accept("=") ? read_initializer(lexer, declaration) : "";
  const size_t size = std::max<size_t>(declaration.size.value_or(0), initial.size());
  const auto object = static_cast<u32>(kFirstVariable + variables_.size());
  variable_bytes_ += size;
  if (object == kMaxObjects) throw Unsupported(fmt::format("over {} variables", kMaxObjects - kFirstVariable));
  if (size > largest_object(space))
    throw Unsupported(fmt::format("a variable of over {} KiB", largest_object(space) >> 10));
  if (variable_bytes_ > kMaxVariableBytes)
    throw Unsupported(fmt::format("over {} MiB of variables", kMaxVariableBytes >> 20));
  variables_.push_back({space, static_cast<u32>(size), std::move(initial)});
  return {space, address_of(object, space)};
}

const Symbol* Module::find(std::string_view name) const {
  for (const Symbols* symbols : {&own_[unit_], &linked_}) {
    if (const auto found = symbols->find(name); found != symbols->end()) return &found->second;
  }
  return nullptr;
}

Function* Module::function_at(u64 address) {
  const u64 index = (address - kCodeBase) / kCodeStride;
  return address % kCodeStride == 0 && index < functions_.size() ? &functions_[index] : nullptr;
}

const Code& Module::code_of(Function& function) {
  if (!function.body) throw Unsupported(fmt::format("a call of {}", function.name.substr(0, 60)));
  if (!function.code) {
    unit_ = function.unit;
    function.code = std::make_unique<const Code>(decode(*this, function));
  }
  return *function.code;
}

}  // namespace warpsmith::ptx
