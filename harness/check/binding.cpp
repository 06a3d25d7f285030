#include "harness/check/binding.hpp"

#include <regex>

#include "generator/ptx/form/entries.hpp"
#include "harness/check/source_file.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/support/demangle.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr size_t kLongestKernelName = 1000;

std::string source_name(const ptx::Entry& entry) {
  const auto name = demangle(entry.name);
  return name ? name->name : entry.name;
}

/// A name without the ways in which C++ can spell it differently.
std::string plain_name(std::string name) {
  static const std::regex suffix(R"((\d)[uUlL]+\b)");
  name = std::regex_replace(name.substr(0, kLongestKernelName), suffix, "$1");
  for (const auto& [from, to] : {std::pair{"unsigned int", "unsigned"}, {" ", ""}}) name = replace_all(name, from, to);
  return name.starts_with("::") ? name.substr(2) : name;
}

std::string without_arguments(const std::string& name) { return name.substr(0, name.find('<')); }

/// Finds the kernel that is meant, and its parameters.
class Binder {
 public:
  Binder(const Lab& lab, Case& subject, const SourceOptions& given, const Announce& note, std::vector<OpenKernel>* open)
      : lab_(lab), subject_(subject), given_(given), note_(note), open_(given.launch.has_data() ? nullptr : open) {}

  void run(Build build) {
    // Each build gives an unnamed namespace another symbol.
    if (contains(build.code.ptx, "_GLOBAL__N") && !subject_.is_ptx()) {
      static const std::regex unnamed(R"(\bnamespace(\s{0,20})\{)");
      std::vector<std::string> files = subject_.files();
      files[0] = std::regex_replace(files[0], unnamed, "inline namespace unnamed$1{");
      subject_.set_files(std::move(files));
      build = first_compile(lab_, subject_);
    }
    if (!build.ok()) return;
    const std::vector<ptx::Entry> kernels = kernels_of(build);
    std::vector<ptx::Entry> found = matching(kernels);
    if (found.empty() && contains(given_.kernel, "<") && !subject_.is_ptx()) found = instantiate(kernels);
    const bool several =
        found.size() != 1 && given_.kernel.empty() && kernels.size() > 1 && subject_.files().size() == 1;
    if (open_ != nullptr && (given_.every_kernel || several)) {
      for (const ptx::Entry& entry : subject_.is_ptx() ? ptx::entries_of(build.code.ptx).kernels : kernels)
        leave_open(entry, parameters_of(entry));
      return;
    }
    if (found.size() != 1) return no_single_kernel(found.empty() ? kernels : found, found.empty());

    subject_.kernel = found[0].name;
    LaunchOptions options = given_.launch;
    if (const auto& block = found[0].block; block && options.block.empty())
      options.block = fmt::format("{}", fmt::join(*block, ","));
    const std::vector<Parameter> parameters = parameters_of(found[0]);
    describe_launch(subject_, options, parameters, note_);
    if (open_ != nullptr) leave_open(found[0], parameters);
    if (fits(subject_.launches[0], parameters)) return;
    subject_.launches.clear();
    subject_.expected.clear();
    if (open_ != nullptr) return;
    std::vector<std::string> kinds;
    kinds.reserve(parameters.size());
    for (const Parameter& p : parameters)
      kinds.push_back(
          p.is == Parameter::Is::Pointer
              ? "a pointer"
              : (p.element.empty() || p.element == kRecordElement ? fmt::format("{} bytes", p.bytes) : p.element));
    note_(fmt::format(
        "the kernel's parameters ({}) are not those of the launch, so it is only compiled; describe them with --arg",
        fmt::join(kinds, ", ")));
  }

 private:
  void leave_open(const ptx::Entry& entry, std::vector<Parameter> parameters) {
    open_->push_back({entry.name, source_name(entry), std::move(parameters), entry.block.has_value()});
  }

  /// The user's, and not those that come with a library's headers.
  static std::vector<ptx::Entry> kernels_of(const Build& build) {
    std::vector<ptx::Entry> kernels = ptx::entries_of(build.code.ptx).kernels;
    std::erase_if(kernels, [](const ptx::Entry& entry) {
      return source_name(entry).starts_with("cub::") || source_name(entry).starts_with("thrust::");
    });
    return kernels;
  }

  [[nodiscard]] Case with_more(const std::string& text) const {
    Case more = subject_;
    std::vector<std::string> files = more.files();
    files[0] += text;
    more.set_files(std::move(files));
    return more;
  }

  [[nodiscard]] std::vector<ptx::Entry> matching(const std::vector<ptx::Entry>& kernels) const {
    if (given_.kernel.empty() && kernels.size() == 1) return kernels;
    const std::string wanted = plain_name(given_.kernel.empty() ? subject_.kernel : given_.kernel);
    std::vector<ptx::Entry> found;
    // A full name is the better match.
    for (const bool exact : {true, false}) {
      for (const ptx::Entry& entry : kernels) {
        const std::string name = plain_name(source_name(entry));
        const std::string stem = "::" + (contains(wanted, "<") ? name : without_arguments(name));
        if (exact ? entry.name == wanted || name == wanted : stem.ends_with("::" + wanted)) found.push_back(entry);
      }
      if (!found.empty()) break;
    }
    return found;
  }

  std::vector<ptx::Entry> instantiate(const std::vector<ptx::Entry>& before) {
    Case more = with_more(fmt::format("template __global__ decltype({0}) {0};\n", given_.kernel));
    const Build build = first_compile(lab_, more);
    std::vector<ptx::Entry> all = kernels_of(build);
    std::vector<ptx::Entry> made = all;
    std::erase_if(
        made, [&](const ptx::Entry& entry) { return std::ranges::count(before, entry.name, &ptx::Entry::name) != 0; });
    // With none new, the source has it under another spelling.
    if (made.empty()) {
      std::erase_if(all, [&](const ptx::Entry& entry) {
        return without_arguments(source_name(entry)) != without_arguments(plain_name(given_.kernel));
      });
      made = all;
    }
    if (!made.empty()) subject_ = std::move(more);
    return made;
  }

  [[nodiscard]] std::vector<Parameter> parameters_of(const ptx::Entry& entry) const {
    std::optional<FunctionName> name = demangle(entry.name);
    // A name with C linkage has no types in it, but that of a function which takes such a kernel does.
    if (!name && !subject_.is_ptx()) {
      for (const ptx::Entry& probe : kernels_of(first_compile(
               lab_, with_more(fmt::format("__global__ void ws_signature(decltype({})*) {{}}\n", entry.name))))) {
        const auto outer = demangle(probe.name);
        if (outer && outer->name == "ws_signature" && outer->parameters.size() == 1)
          name = split_parameters(outer->parameters[0]);
      }
    }
    const bool typed = name && name->parameters.size() == entry.parameter_bytes.size();
    std::vector<Parameter> parameters;
    parameters.reserve(entry.parameter_bytes.size());
    for (size_t i = 0; i < entry.parameter_bytes.size(); ++i)
      parameters.push_back(typed ? parameter_of(name->parameters[i], entry.parameter_bytes[i])
                                 : Parameter{entry.parameter_bytes[i]});
    return parameters;
  }

  void no_single_kernel(const std::vector<ptx::Entry>& kernels, bool none) const {
    std::string names;
    for (const ptx::Entry& entry : kernels) {
      const std::string name = source_name(entry);
      names +=
          (names.empty() ? "" : ", ") + (none || name == entry.name ? name : fmt::format("{} as {}", name, entry.name));
    }
    names = printable(names, 1000);
    if (!given_.kernel.empty())
      throw UsageError(fmt::format("the source has {} kernel named {} (it has: {})", none ? "no" : "more than one",
                                   given_.kernel, names));
    note_(fmt::format("there is no single kernel, so the source is only compiled; name one with --kernel{}",
                      names.empty() ? "" : " (it has: " + names + ")"));
  }

  const Lab& lab_;
  Case& subject_;
  const SourceOptions& given_;
  const Announce& note_;
  std::vector<OpenKernel>* open_;
};

void describe_program(Case& subject, const std::string& expect_file) {
  const std::string text = expect_file.empty() ? "" : read_text(expect_file);
  if (!expect_file.empty() && trim(text).empty()) throw UsageError(expect_file + " holds no lines");
  subject.kernel = "main";
  subject.launches = {program_launch()};
  subject.expected = {{.buffers = {program_output(text, 0).buffers[0], ""}, .lines = true}};
}

}  // namespace

Lab bind_source(const Lab& lab, Case& subject, const SourceOptions& given, const Announce& note,
                std::vector<OpenKernel>* open) {
  if (given.kernel.size() > kMaxSymbolBytes || !std::ranges::all_of(given.kernel, [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_$:<>,*&()- ", {&c, 1});
      }))
    throw UsageError(fmt::format("--kernel {:?} is no C++ name", given.kernel.substr(0, 100)));
  shape_of(given.launch);
  auto [chosen, build] = choose_build(lab, subject, given, note);
  if (subject.is<UserProgram>()) {
    describe_program(subject, given.launch.expect_file);
    give_inputs(std::get<UserProgram>(subject.origin), given.program);
  } else if (!given.program.empty()) {
    throw UsageError("--file and arguments after `--` are for a program with a main; a kernel takes --arg");
  } else {
    Binder(chosen, subject, given, note, open).run(std::move(build));
  }
  return chosen;
}

bool has_kernel(const Case& subject, std::string_view ptx) {
  return std::ranges::any_of(ptx::entries_of(ptx).kernels, [&](const ptx::Entry& entry) {
    std::vector<Parameter> parameters;
    parameters.reserve(entry.parameter_bytes.size());
    for (const u32 bytes : entry.parameter_bytes) parameters.push_back({bytes});
    return entry.name == subject.kernel && fits(subject.launches.at(0), parameters);
  });
}

}  // namespace warpsmith
