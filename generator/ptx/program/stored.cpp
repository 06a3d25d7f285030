#include "generator/ptx/program/stored.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "generator/core/language.hpp"
#include "generator/core/text.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kBytesALine = 32;

std::string argument_lines(const warpsmith::Argument& a) {
  if (a.unset) return fmt::format("// output {} {}\n", a.name, a.bytes.size());
  std::string lines = fmt::format("// {} {} {}\n", a.by_value ? "value" : "buffer", a.name, a.bytes.size());
  for (size_t at = 0; at < a.bytes.size(); at += kBytesALine) {
    std::array<u32, kBytesALine / 4> words{};
    a.bytes.copy(reinterpret_cast<char*>(words.data()), kBytesALine, at);
    const auto used = std::span(words).first(std::min(words.size(), (a.bytes.size() - at + 3) / 4));
    if (std::ranges::count(words, 0) != std::ssize(words))
      lines += fmt::format("// at {} {:#x}\n", at, fmt::join(used, " "));
  }
  return lines;
}

class LaunchReader {
 public:
  std::vector<warpsmith::Launch> launches;

  void read(std::vector<std::string> words) {
    words_ = std::move(words);
    const std::string& kind = word(0);
    if (kind == "launch") return add_launch();
    if (kind != "value" && kind != "buffer" && kind != "output" && kind != "again" && kind != "at") return;
    if (launches.empty()) throw MalformedProgram("an argument stands before the first launch");
    std::vector<warpsmith::Argument>& arguments = launches.back().arguments;
    if (kind == "at") return add_words(arguments);
    if (arguments.size() == kMostArguments) throw MalformedProgram("it has too many arguments");
    if (kind != "again") {
      const bool unset = kind == "output";
      arguments.push_back({.name = word(1),
                           .bytes = std::string(number(2, 1, kMaxBufferBytes), unset ? kPoison : '\0'),
                           .by_value = kind == "value",
                           .element = "u32",
                           .unset = unset});
    } else if (arguments.size() < launches[0].arguments.size()) {
      arguments.push_back(launches[0].arguments[arguments.size()]);
    }
  }

 private:
  static constexpr size_t kMostArguments = 32;
  static constexpr u32 kMostSharedBytes = 227 << 10;

  [[nodiscard]] const std::string& word(size_t i) const {
    if (i >= words_.size()) throw MalformedProgram("a word is missing");
    return words_[i];
  }

  [[nodiscard]] u32 number(size_t i, u64 least, u64 most) const {
    const std::optional<Literal> literal = literal_in(word(i));
    if (!literal || literal->kind != Literal::Kind::Integer || literal->bits < least || literal->bits > most)
      throw MalformedProgram(fmt::format("{:?} is no number from {} to {}", word(i).substr(0, 40), least, most));
    return static_cast<u32>(literal->bits);
  }

  void add_launch() {
    if (launches.size() == kMaxLaunches) throw MalformedProgram(fmt::format("it has over {} launches", kMaxLaunches));
    launches.push_back({.shape = {number(2, 1, kMaxBlocks), {number(4, 1, 1024), number(5, 1, 1024), number(6, 1, 64)}},
                        .shared_bytes = number(8, 0, kMostSharedBytes),
                        .stack_bytes = number(10, 0, kStackBytes),
                        .arguments = {}});
  }

  void add_words(std::vector<warpsmith::Argument>& arguments) const {
    if (arguments.empty() || arguments.back().unset) throw MalformedProgram("these words belong to no input");
    std::string& bytes = arguments.back().bytes;
    for (size_t i = 2, at = number(1, 0, bytes.size()); i < words_.size(); ++i, at += 4) {
      if (at >= bytes.size()) throw MalformedProgram("a word lies past the end of its argument");
      const u32 value = number(i, 0, UINT32_MAX);
      std::memcpy(&bytes[at], &value, std::min<size_t>(4, bytes.size() - at));
    }
  }

  std::vector<std::string> words_;
};

void check_launches(const Program& program) {
  const std::vector<Declaration>& parameters = program.kernel().parameters;
  for (const warpsmith::Launch& launch : program.launches) {
    auto fits = [](const warpsmith::Argument& a, const Declaration& d) {
      // Names go into the reproducer's C++.
      return a.name == d.name && a.name.find_first_of("$%.:") == std::string::npos &&
             d.bytes() == (a.by_value ? a.bytes.size() : 8);
    };
    if (launch.shape != program.launches[0].shape || !std::ranges::equal(launch.arguments, parameters, fits))
      throw MalformedProgram("a launch does not fit the kernel's parameters, or the first launch");
  }
}

}  // namespace

std::string to_text(const Program& program) {
  std::string text = fmt::format("{} {}\n", kTag, kFormat);
  for (const warpsmith::Launch& launch : program.launches) {
    text += fmt::format("// launch grid {} block {} shared {} stack {}\n", launch.shape.grid,
                        fmt::join(launch.shape.block, " "), launch.shared_bytes, launch.stack_bytes);
    for (size_t i = 0; const warpsmith::Argument& a : launch.arguments) {
      const bool repeats = &launch != program.launches.data() && a == program.launches[0].arguments.at(i);
      text += repeats ? fmt::format("// again {}\n", a.name) : argument_lines(a);
      ++i;
    }
  }
  return text + print(program.module);
}

Program parse_program(std::string_view text) {
  if (text.size() > kMaxProgramBytes) throw MalformedProgram(fmt::format("it is over {} MiB", kMaxProgramBytes >> 20));
  const size_t tag = text.find(kTag);
  if (tag == std::string_view::npos) throw MalformedProgram(fmt::format("it does not start with `{}`", kTag));
  text.remove_prefix(tag);
  LaunchReader reader;
  for (size_t number = 1; const std::string& line : split(text.substr(0, text.find(".version")), '\n')) {
    std::vector<std::string> words = split(replace_all(std::string(trim(line)), "\t", " "), ' ');
    std::erase_if(words, [](const std::string& word) { return word.empty() || word == "//"; });
    if (number == 1 && words.back() != std::to_string(kFormat))
      throw MalformedProgram(fmt::format("this warpsmith reads PTX programs of format {}, not {:.20}; use a newer one",
                                         kFormat, words.back()));
    try {
      if (!words.empty()) reader.read(std::move(words));
    } catch (const MalformedProgram& error) {
      throw MalformedProgram(fmt::format("line {}: {}", number, error.what()));
    }
    ++number;
  }
  try {
    Program program{parse(text), std::move(reader.launches)};
    check_launches(program);
    const std::string start =
        print(Module{{program.module.items.begin(),
                      program.module.items.begin() + std::min<std::ptrdiff_t>(3, std::ssize(program.module.items))}});
    if (!start.starts_with(".version ") || !contains(start, "\n.target sm_") ||
        !start.ends_with("\n.address_size 64\n"))
      throw MalformedProgram("its module does not start with .version, .target and .address_size 64");
    return program;
  } catch (const Unsupported& error) {
    throw MalformedProgram(error.what());
  }
}

}  // namespace warpsmith::ptx
