#include "harness/check/launch.hpp"

#include "harness/check/data_file.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {
namespace {

/// Words a thread, where nothing gives a buffer's size.
constexpr size_t kSpareWords = 64;
constexpr u32 kMostBlockThreads = 1024;
constexpr u64 kMostThreads = u64{1} << 26;

std::string element_named(std::string_view type) {
  static const std::map<std::string_view, const char*> names{{"bool", "u8"},
                                                             {"char", "i8"},
                                                             {"signed char", "i8"},
                                                             {"unsigned char", "u8"},
                                                             {"short", "i16"},
                                                             {"unsigned short", "u16"},
                                                             {"int", "i32"},
                                                             {"unsigned int", "u32"},
                                                             {"long", "i64"},
                                                             {"unsigned long", "u64"},
                                                             {"long long", "i64"},
                                                             {"unsigned long long", "u64"},
                                                             {"float", "f32"},
                                                             {"double", "f64"},
                                                             {"__half", "f16"},
                                                             {"__nv_bfloat16", "bf16"},
                                                             {"__nv_bfloat162", "bf16"},
                                                             {"uchar", "u8"},
                                                             {"ushort", "u16"},
                                                             {"uint", "u32"},
                                                             {"ulong", "u64"},
                                                             {"longlong", "i64"},
                                                             {"ulonglong", "u64"},
                                                             {"void", ""}};
  auto found = names.find(type);
  // A vector, such as float4, has no padding either.
  if (found == names.end() && !type.empty() && type.back() >= '1' && type.back() <= '4')
    found = names.find(type.substr(0, type.size() - 1));
  return found == names.end() ? kRecordElement : found->second;
}

std::array<u32, 3> parse_extents(const char* option, const std::string& text, std::array<u32, 3> most, u32 usual) {
  std::array<u32, 3> sizes{usual, 1, 1};
  const std::vector<std::string> parts = split(replace_all(text, "x", ","), ',');
  for (size_t i = 0; i < parts.size(); ++i) {
    const u64 size = parse_integer(trim(parts[i]), 8).value_or(0);
    if (i >= sizes.size() || size == 0 || size > most.at(i))
      throw UsageError(fmt::format("{} takes one to three whole numbers such as 16,4, from 1 to {}, not {:?}", option,
                                   fmt::join(most, ","), text.substr(0, 40)));
    sizes.at(i) = static_cast<u32>(size);
  }
  return sizes;
}

std::string value_bytes(const std::string& spec, const std::string& type, const std::string& text) {
  auto bytes = number_bytes(text, type);
  const bool is_signed = type.starts_with('i');
  if (bytes && !is_float_type(type) && !text.starts_with("0x")) {
    const bool reads_negative = is_signed && (bytes->back() & 0x80) != 0;
    if (text.starts_with('-') != reads_negative && text != "-0") bytes.reset();
  }
  if (!bytes) throw UsageError(fmt::format("--arg {:?}: the value is no number of that type, {}", spec, type));
  return *bytes;
}

class Describer {
 public:
  Describer(const LaunchOptions& options, const Announce& note, size_t threads)
      : options_(options), note_(note), spare_(4 * std::min(kSpareWords * threads, kMaxBufferWords)) {}

  Argument argument(const std::string& spec, size_t position, const Parameter& parameter, std::string& wanted) const {
    const std::string kind = spec.substr(0, spec.find(':'));
    const std::string text = spec.substr(std::min(kind.size() + 1, spec.size()));
    const std::string name = fmt::format("arg{}", position + 1);
    const std::string element = parameter.is == Parameter::Is::Pointer ? parameter.element : "";
    if (spec == "in")
      return {spec,
              options_.input_file.empty() ? std::string(spare_, '\0') : read_data(options_.input_file, element, note_),
              false, element};
    if (kind == "out") return {kind, output(text, element, wanted), false, element, text.empty()};
    if (kind == "buffer") return {name, read_data(text, element, note_), false, element};
    if (kind == "struct") return {name, record(text, parameter), true};
    if (kind == "zeros") {
      const u64 words = parse_integer(text, 8).value_or(0);
      if (words == 0 || words > kMaxBufferWords)
        throw UsageError(fmt::format("--arg {:?}: a buffer has 1 to {} words", spec, kMaxBufferWords));
      return {name, std::string(4 * words, '\0'), false, element};
    }
    if (bytes_of_number(kind) != 0) return {name, value_bytes(spec, kind, text), true, kind};
    if (!number_bytes(spec, "f64"))
      throw UsageError(fmt::format(
          "--arg {:?} is none of in, out, buffer:FILE, zeros:WORDS, struct:FILE or a value like 5, i32:5 or f32:0.5",
          spec));
    if (parameter.is != Parameter::Is::Value || bytes_of_number(parameter.element) == 0)
      throw UsageError(fmt::format(
          "--arg {0:?}: parameter {1} is not known to be a number; give its type, as in i32:{0}", spec, position + 1));
    return {name, value_bytes(spec, parameter.element, spec), true, parameter.element};
  }

 private:
  std::string output(const std::string& start, const std::string& element, std::string& wanted) const {
    if (!options_.expect_file.empty()) wanted = read_data(options_.expect_file, element, note_);
    const size_t size =
        options_.output_words != 0 ? 4 * options_.output_words : (wanted.empty() ? spare_ : wanted.size());
    const bool from_file = !start.empty() && start != "zeros";
    std::string bytes =
        from_file ? read_data(start, element, note_) : std::string(size, start.empty() ? kPoison : '\0');
    if (bytes.size() < wanted.size())
      throw UsageError(
          fmt::format("--expect has {} words, more than {}", wanted.size() / 4, from_file ? start : "--output-words"));
    return bytes;
  }

  /// Words cannot spell a record whose size is no multiple of four.
  [[nodiscard]] std::string record(const std::string& file, const Parameter& parameter) const {
    std::string bytes = read_data(file, kRecordElement, note_);
    if (parameter.bytes != 0 && (parameter.bytes + 3) / 4 * size_t{4} == bytes.size()) bytes.resize(parameter.bytes);
    return bytes;
  }

  const LaunchOptions& options_;
  const Announce& note_;
  size_t spare_;
};

}  // namespace

Parameter parameter_of(std::string_view type, u32 bytes) {
  auto strip = [&](std::string_view end) {
    const bool found = type.ends_with(end);
    if (found) type.remove_suffix(end.size());
    return found;
  };
  // A symbol does not say what such a type comes to.
  const bool dependent = contains(type, ">::") || contains(type, "decltype");
  const bool pointer = strip("*") || strip("&");
  const bool read_only = strip(" const");
  strip(" volatile");
  if (dependent) return {bytes, pointer ? Parameter::Is::Pointer : Parameter::Is::Unknown, "", read_only};
  return {bytes, pointer ? Parameter::Is::Pointer : Parameter::Is::Value, element_named(type), read_only};
}

Launch shape_of(const LaunchOptions& options) {
  const std::array<u32, 3> grid = parse_extents("--grid", options.grid, {1U << 20, 65535, 65535}, 1);
  const Launch launch{.shape = {grid[0], parse_extents("--block", options.block, {1024, 1024, 64}, kWarpSize)},
                      .shared_bytes = options.shared_bytes,
                      .arguments = {},
                      .grid_yz = {grid[1], grid[2]}};
  if (launch.shape.block_threads() > kMostBlockThreads)
    throw UsageError(fmt::format("--block {} is over {} threads", options.block, kMostBlockThreads));
  if (u64{grid[0]} * grid[1] * grid[2] * launch.shape.block_threads() > kMostThreads)
    throw UsageError(fmt::format("--grid {} is over the limit of {} threads in all", options.grid, kMostThreads));
  return launch;
}

void describe_launch(Case& subject, const LaunchOptions& options, std::span<const Parameter> parameters,
                     const Announce& note) {
  std::vector<std::string> specs = options.arguments;
  if (specs.empty()) {
    const bool output_first = parameters.size() == 2 && !parameters[0].read_only && parameters[1].read_only;
    specs = {output_first ? "out" : "in", output_first ? "in" : "out"};
  }
  const auto outputs =
      std::ranges::count_if(specs, [](const std::string& spec) { return spec == "out" || spec.starts_with("out:"); });
  if ((!options.input_file.empty() && std::ranges::count(specs, "in") == 0) ||
      (!options.expect_file.empty() && outputs != 1))
    throw UsageError("--input needs an --arg in, and --expect needs exactly one --arg out");

  Launch launch = shape_of(options);
  ExpectedOutput expected{std::vector<std::string>(specs.size())};
  const Describer describer(options, note, size_t{launch.blocks()} * launch.shape.block_threads());
  for (size_t i = 0; i < specs.size(); ++i) {
    Argument made =
        describer.argument(specs[i], i, i < parameters.size() ? parameters[i] : Parameter{}, expected.buffers[i]);
    if (std::ranges::count(launch.arguments, made.name, &Argument::name) != 0) made.name += std::to_string(i + 1);
    launch.arguments.push_back(std::move(made));
  }
  subject.launches = {std::move(launch)};
  subject.expected = {std::move(expected)};
}

bool fits(const Launch& launch, std::span<const Parameter> parameters) {
  return std::ranges::equal(launch.arguments, parameters, [](const Argument& argument, const Parameter& parameter) {
    if (!argument.by_value) return parameter.is != Parameter::Is::Value && parameter.bytes == sizeof(void*);
    return parameter.is != Parameter::Is::Pointer && parameter.bytes == argument.bytes.size();
  });
}

}  // namespace warpsmith
