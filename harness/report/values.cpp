#include "harness/report/values.hpp"

#include "generator/core/printed.hpp"

namespace warpsmith {
namespace {

constexpr size_t kWrongShown = 4;
constexpr size_t kReadsShown = 12;
constexpr size_t kInputsShown = 96;

std::string typed(Scalar type, Bits value) {
  if (type == Scalar::Bool) return value != 0 ? "true" : "false";
  if (type == Scalar::F32) return fmt::format("{} ({:#x})", from_bits<float>(value), value);
  if (type == Scalar::F64 || type == Scalar::Approx) return fmt::format("{} ({:#x})", from_bits<double>(value), value);
  const i128 number = integer_value(value, type);
  const bool small = is_integer(type) && number <= 1024 && number >= (is_signed(type) ? -1024 : 0);
  return small ? fmt::format("{}", number) : fmt::format("{:#x}", value);
}

/// The scalars of one argument of a launch.
class Elements {
 public:
  Elements(const Sample& sample, const Launch& launch, size_t argument)
      : argument_(launch.arguments.at(argument)), place_(argument) {
    if (const AnyProgram* program = sample.subject.program()) leaves_ = program->leaves(argument);
    if (!leaves_.empty() && end(size() - 1) <= argument_.bytes.size()) {
      program_ = sample.subject.program();
      return;
    }
    leaves_.clear();
    const auto element = find_scalar(argument_.element);
    typed_ = element && *element != Scalar::Void;
    const Scalar type = typed_ ? *element : (argument_.bytes.size() % 4 == 0 ? Scalar::U32 : Scalar::U8);
    for (u32 at = 0; at + info(type).bytes <= argument_.bytes.size(); at += info(type).bytes)
      leaves_.push_back({type, at});
  }

  [[nodiscard]] size_t size() const { return leaves_.size(); }
  [[nodiscard]] u32 offset(size_t leaf) const { return leaves_[leaf].offset; }
  [[nodiscard]] u32 end(size_t leaf) const { return offset(leaf) + info(leaves_[leaf].scalar).bytes; }

  [[nodiscard]] std::string name(size_t leaf) const {
    if (program_ != nullptr) return program_->leaf_name(place_, static_cast<u32>(leaf));
    if (argument_.by_value && size() == 1) return argument_.name;
    if (typed_ && !argument_.by_value) return fmt::format("{}[{}]", argument_.name, leaf);
    return fmt::format("(({}*){}{})[{}]", info(leaves_[leaf].scalar).cuda, argument_.by_value ? "&" : "",
                       argument_.name, leaf);
  }

  [[nodiscard]] std::string value(size_t leaf, const std::string& bytes) const {
    Bits bits = 0;
    std::memcpy(&bits, &bytes[offset(leaf)], end(leaf) - offset(leaf));
    return typed(leaves_[leaf].scalar, bits);
  }
  [[nodiscard]] std::string input(size_t leaf) const { return value(leaf, argument_.bytes); }

  /// The first that ends after the byte.
  [[nodiscard]] size_t from(u32 byte) const {
    size_t leaf = 0;
    while (leaf < size() && end(leaf) <= byte) ++leaf;
    return leaf;
  }

 private:
  const Argument& argument_;
  size_t place_;
  const AnyProgram* program_ = nullptr;
  bool typed_ = true;
  std::vector<Leaf> leaves_;
};

const Launch* shown_launch(const Sample& sample) {
  const size_t launch = sample.mismatch ? sample.mismatch->launch : 0;
  const bool launched = !is_compile_time(sample.failure.kind) && !sample.subject.is<UserProgram>();
  return launched && launch < sample.subject.launches.size() ? &sample.subject.launches[launch] : nullptr;
}

/// The places of the first few wrong elements in the mismatch's buffer. Bytes that may differ do not count.
std::vector<size_t> wrong_leaves(const Sample& sample, const Mismatch& m, const Elements& elements) {
  if (m.launch >= std::min(sample.subject.expected.size(), sample.actual.size())) return {};
  const ExpectedOutput& expected = sample.subject.expected[m.launch];
  const std::vector<std::string>& actual = sample.actual[m.launch].buffers;
  if (m.argument >= std::min(expected.buffers.size(), actual.size())) return {};
  const std::string_view wanted = expected.buffers[m.argument];
  const std::string_view got = actual[m.argument];
  std::vector<size_t> leaves;
  for (size_t leaf = elements.from(m.offset); leaf < elements.size() && leaves.size() < kWrongShown; ++leaf) {
    const u32 at = elements.offset(leaf);
    const u32 size = elements.end(leaf) - at;
    if (at + size > std::min(wanted.size(), got.size())) break;
    auto tolerates = [&](const Tolerance& t) { return t.argument == m.argument && at - t.offset < sizeof(double); };
    auto opens = [&](const OpenBytes& o) {
      return o.argument == m.argument && at < o.offset + o.size && o.offset < at + size;
    };
    const bool may_differ =
        std::ranges::any_of(expected.tolerances, tolerates) || std::ranges::any_of(expected.open, opens);
    if (wanted.substr(at, size) != got.substr(at, size) && (!may_differ || at < m.offset + 4)) leaves.push_back(leaf);
  }
  return leaves;
}

/// The first few lines that are missing, each beside one that was printed instead.
std::vector<WrongElement> wrong_lines(std::string_view expected, std::string_view actual) {
  const std::vector<std::string> missing = lines_lacking(printed_text(expected), printed_text(actual));
  const std::vector<std::string> extra = lines_lacking(printed_text(actual), printed_text(expected));
  auto line = [](const std::vector<std::string>& lines, size_t i) {
    return i < lines.size() ? fmt::format("\"{}\"", printable(lines[i], 100)) : "nothing";
  };
  std::vector<WrongElement> wrong;
  for (size_t i = 0; i < std::min(std::max(missing.size(), extra.size()), kWrongShown); ++i)
    wrong.push_back({"printed", line(missing, i), line(extra, i)});
  return wrong;
}

std::string dimensions(std::span<const u32> sizes) {
  while (sizes.size() > 1 && sizes.back() == 1) sizes = sizes.first(sizes.size() - 1);
  return sizes.size() == 1 ? std::to_string(sizes[0]) : fmt::format("dim3({})", fmt::join(sizes, ", "));
}

}  // namespace

std::vector<WrongElement> wrong_elements(const Sample& sample) {
  const Launch* launch = shown_launch(sample);
  if (launch == nullptr || !sample.mismatch || sample.mismatch->wrong_words == 0) return {};
  const Mismatch& m = *sample.mismatch;
  if (m.argument >= launch->arguments.size()) return {};
  if (compares_printed(*launch) && m.argument + 1 == launch->arguments.size()) {
    if (m.launch >= sample.actual.size() || m.argument >= sample.actual[m.launch].buffers.size()) return {};
    return wrong_lines(sample.subject.expected[m.launch].buffers[m.argument],
                       sample.actual[m.launch].buffers[m.argument]);
  }
  const Elements elements(sample, *launch, m.argument);
  std::vector<WrongElement> wrong;
  for (const size_t leaf : wrong_leaves(sample, m, elements)) {
    wrong.push_back({elements.name(leaf), elements.value(leaf, sample.subject.expected[m.launch].buffers[m.argument]),
                     elements.value(leaf, sample.actual[m.launch].buffers[m.argument])});
  }
  // As when it lies in padding.
  if (wrong.empty()) {
    wrong.push_back({fmt::format("((unsigned*){})[{}]", launch->arguments[m.argument].name, m.offset / 4),
                     typed(Scalar::U32, m.expected), typed(Scalar::U32, m.actual)});
  }
  return wrong;
}

std::string launch_line(const Sample& sample) {
  const Launch* launch = shown_launch(sample);
  if (launch == nullptr) return "";
  std::vector<std::string> names;
  std::ranges::transform(launch->arguments, std::back_inserter(names), &Argument::name);
  if (compares_printed(*launch)) names.pop_back();
  return fmt::format(
      "{}<<<{}, {}{}>>>({});", sample.subject.kernel, dimensions(launch->grid()), dimensions(launch->shape.block),
      launch->shared_bytes == 0 ? "" : fmt::format(", {}", launch->shared_bytes), fmt::join(names, ", "));
}

std::vector<std::string> input_lines(const Sample& sample) {
  const Launch* launch = shown_launch(sample);
  std::vector<std::string> lines;
  for (size_t i = 0; launch != nullptr && i < launch->arguments.size(); ++i) {
    const Argument& argument = launch->arguments[i];
    if (argument.unset) continue;
    const Elements elements(sample, *launch, i);
    size_t shown = 0;
    for (size_t leaf = 0; leaf < elements.size();) {
      if (shown >= kInputsShown) {
        lines.push_back(fmt::format("{} and the rest: see inputs.json", elements.name(leaf)));
        break;
      }
      // A run of equal values takes one line, and others go several to a line.
      auto run_from = [&](size_t first) {
        size_t end = first + 1;
        while (end < elements.size() && elements.input(end) == elements.input(first)) ++end;
        return end - first;
      };
      constexpr size_t kRow = 8;
      const size_t run = run_from(leaf);
      const size_t row = elements.end(leaf) - elements.offset(leaf) > 4 ? kRow / 2 : kRow;
      const size_t count = run >= kRow ? run : std::min(row, elements.size() - leaf);
      std::vector<std::string> values(run >= kRow ? 1 : count);
      for (size_t n = 0; n < values.size(); ++n) values[n] = elements.input(leaf + n);
      lines.push_back(fmt::format("{}{} = {}", elements.name(leaf),
                                  count == 1 ? "" : " to " + elements.name(leaf + count - 1), fmt::join(values, ", ")));
      shown += row;
      leaf += count;
    }
  }
  return lines;
}

std::string failing_thread(const Sample& sample) {
  const Launch* launch = shown_launch(sample);
  const AnyProgram* program = sample.subject.program();
  if (launch == nullptr || program == nullptr || !sample.mismatch || sample.mismatch->wrong_words == 0) return "";
  const Mismatch& m = *sample.mismatch;
  if (m.argument >= launch->arguments.size()) return "";
  const Elements output(sample, *launch, m.argument);
  const std::vector<size_t> wrong = wrong_leaves(sample, m, output);
  if (wrong.empty()) return "";

  const std::optional<Writer> writer = program->writer_of(m.launch, m.argument, static_cast<u32>(wrong[0]));
  if (!writer) return "";
  const auto& [writers, thread, reads] = *writer;
  if (writers == 0) return fmt::format("No thread is meant to write `{}`.", output.name(wrong[0]));
  const u32 each = launch->shape.block_threads();
  std::string text =
      fmt::format("Thread {}{} writes `{}`{}.", thread % each,
                  launch->shape.grid == 1 ? "" : fmt::format(" of block {}", thread / each), output.name(wrong[0]),
                  writers == 1 ? "" : fmt::format(", as {} others do", writers - 1));
  std::vector<std::string> values;
  for (const auto& [argument, leaf] : reads) {
    if (values.size() == kReadsShown || argument >= launch->arguments.size()) break;
    const Elements input(sample, *launch, argument);
    if (leaf < input.size()) values.push_back(fmt::format("`{} = {}`", input.name(leaf), input.input(leaf)));
  }
  if (values.empty()) return text;
  return fmt::format("{} It reads {}{}.", text, fmt::join(values, ", "),
                     reads.size() > values.size() ? " and more" : "");
}

}  // namespace warpsmith
