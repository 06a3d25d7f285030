#include "harness/check/binding.hpp"

#include <regex>

#include "harness/check/source_file.hpp"
#include "harness/compilers/refusal.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/model/message.hpp"
#include "harness/ptx/entries.hpp"
#include "harness/support/demangle.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr size_t kLongestKernelName = 1000;
/// The flags that a source may ask for, and linking.
constexpr int kMostRemedies = 4;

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

bool mentions_main(const Case& subject) {
  return std::ranges::any_of(subject.files(), [](const std::string& text) {
    return has_word(text, "main") && (contains(text, "main(") || contains(text, "main ("));
  });
}

bool is_refused(const Build& build, std::initializer_list<RefusedFor> ways) {
  return build.outcome.failed_as(Kind::CompilerReject) && std::ranges::count(ways, refusal_in(build.outcome.log)) != 0;
}

class Binder {
 public:
  Binder(Lab lab, Case& subject, const Wish& wish, const Announce& note)
      : lab_(std::move(lab)), subject_(subject), wish_(wish), note_(note) {}

  Lab run() {
    const bool named = !wish_.kernel.empty();
    if (wish_.kernel.size() > kMaxSymbolBytes || !std::ranges::all_of(wish_.kernel, [](char c) {
          return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_$:<>,*&()- ", {&c, 1});
        }))
      throw UsageError(fmt::format("--kernel {:?} is no C++ name", wish_.kernel.substr(0, 100)));
    shape_of(wish_.launch);
    may_be_program_ =
        !named && !wish_.launch.for_kernel() && !lab_.compiler().info().takes_ptx && mentions_main(subject_);
    Build build = first_build();
    const bool may_be_limit =
        may_be_program_ ? build.outcome.failed_as(Kind::CompilerReject)
                        : is_refused(build, {RefusedFor::HostCode, RefusedFor::Missing, RefusedFor::InSource});
    if (may_be_limit && !lab_.compiler().info().takes_host_code) change_compiler(build);
    if (subject_.whole_program) {
      describe_program();
    } else {
      bind_kernel(build);
    }
    return lab_;
  }

 private:
  [[nodiscard]] Build compile(const Case& subject) const {
    const Trial trial{.queue = Queue::Triage,
                      .build = {.product = subject.whole_program ? Product::Cubin : Product::Ptx}};
    Build build = lab_.build(make_unit({&subject}), lab_.compiler().unoptimized(), trial);
    // The refusal may be this level's own bug.
    if (!build.ok() &&
        !is_refused(build, {RefusedFor::HostCode, RefusedFor::Missing, RefusedFor::InSource, RefusedFor::NoMain}))
      build = lab_.build(make_unit({&subject}), lab_.compiler().witness(), trial);
    return build;
  }

  Build first_build() {
    subject_.whole_program = may_be_program_ && lab_.compiler().info().takes_host_code;
    subject_.must_link = !subject_.whole_program && subject_.parts.size() > 1;
    Build build = compile(subject_);
    for (int turn = 0; turn < kMostRemedies && build.outcome.failed_as(Kind::CompilerReject) && remedy(build); ++turn)
      build = compile(subject_);
    return build;
  }

  bool remedy(const Build& refused) {
    std::vector<std::string> flags = lab_.flags();
    if (const auto flag = flag_asked_for(refused.outcome.log);
        flag && lab_.compiler().info().takes_host_code && std::ranges::count(flags, *flag) == 0) {
      note_(fmt::format("the source needs {}, so it gets that flag", *flag));
      flags.push_back(*flag);
      lab_ = lab_.with_flags(flags);
      return true;
    }
    if (!subject_.whole_program) return false;
    if (is_refused(refused, {RefusedFor::NoMain})) {
      subject_.whole_program = false;
      subject_.must_link = subject_.parts.size() > 1;
      return true;
    }
    return is_refused(refused, {RefusedFor::Missing}) && subject_.parts.size() > 1 &&
           !std::exchange(subject_.must_link, true);
  }

  /// NVRTC has no host code and few headers, so its refusal may be no fault of the source.
  void change_compiler(Build& build) {
    const CompilerInfo& info = lab_.compiler().info();
    if (info.takes_ptx) return;
    std::optional<Lab> other = lab_.with_compiler(find_compiler(info.sibling));
    if (!other && !wish_.keep_levels) other = lab_.with_compiler(find_compiler(info.rival));
    const std::string refusal = printable(error_line(build.outcome.log), 300);
    if (may_be_program_ && (!other || wish_.keep_compiler))
      throw MachineError(
          fmt::format("{} cannot build a whole program; {}", info.title,
                      other ? "leave --compiler out" : "install nvcc or clang, as with `warpsmith toolkits add 13.0`"));
    if (!other) return;
    const Lab before = std::exchange(lab_, *other);
    Build again = first_build();
    if (wish_.keep_compiler && again.ok())
      throw MachineError(fmt::format("{} takes the source, and {} does not: {}; leave --compiler out",
                                     lab_.toolkit().label(), info.title, refusal));
    if (!again.ok() && !may_be_program_ && (wish_.keep_compiler || is_refused(build, {RefusedFor::InSource}))) {
      lab_ = before;
      return;
    }
    note_(fmt::format("{} is used, since {}", lab_.toolkit().label(),
                      may_be_program_ ? "the source has host code" : info.title + " says: " + refusal));
    build = std::move(again);
  }

  void describe_program() {
    const std::string& file = wish_.launch.expect_file;
    const std::string text = file.empty() ? "" : read_text(file);
    if (!file.empty() && trim(text).empty()) throw UsageError(file + " holds no lines");
    subject_.kernel = "main";
    subject_.launches = {program_launch()};
    subject_.expected = {{.buffers = {program_output(text, 0).buffers[0], ""}, .lines = true}};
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
    if (wish_.kernel.empty() && kernels.size() == 1) return kernels;
    const std::string wanted = plain_name(wish_.kernel.empty() ? subject_.kernel : wish_.kernel);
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
    Case more = with_more(fmt::format("template __global__ decltype({0}) {0};\n", wish_.kernel));
    const Build build = compile(more);
    std::vector<ptx::Entry> all = kernels_of(build);
    std::vector<ptx::Entry> made = all;
    std::erase_if(
        made, [&](const ptx::Entry& entry) { return std::ranges::count(before, entry.name, &ptx::Entry::name) != 0; });
    // With none new, the source has it under another spelling.
    if (made.empty()) {
      std::erase_if(all, [&](const ptx::Entry& entry) {
        return without_arguments(source_name(entry)) != without_arguments(plain_name(wish_.kernel));
      });
      made = all;
    }
    if (!made.empty()) subject_ = std::move(more);
    return made;
  }

  [[nodiscard]] std::vector<Parameter> parameters_of(const ptx::Entry& entry) const {
    std::optional<FunctionName> name = demangle(entry.name);
    // A name with C linkage has no types in it, but that of a function which takes such a kernel does.
    if (!name && !lab_.compiler().info().takes_ptx) {
      for (const ptx::Entry& probe : kernels_of(
               compile(with_more(fmt::format("__global__ void ws_signature(decltype({})*) {{}}\n", entry.name))))) {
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

  void bind_kernel(Build& build) {
    // Each build gives an unnamed namespace another symbol.
    if (contains(build.code.ptx, "_GLOBAL__N") && !lab_.compiler().info().takes_ptx) {
      static const std::regex unnamed(R"(\bnamespace(\s{0,20})\{)");
      std::vector<std::string> files = subject_.files();
      files[0] = std::regex_replace(files[0], unnamed, "inline namespace unnamed$1{");
      subject_.set_files(std::move(files));
      build = compile(subject_);
    }
    if (!build.ok()) return;
    const std::vector<ptx::Entry> kernels = kernels_of(build);
    std::vector<ptx::Entry> found = matching(kernels);
    if (found.empty() && contains(wish_.kernel, "<") && !lab_.compiler().info().takes_ptx) found = instantiate(kernels);
    if (found.size() != 1) return no_single_kernel(found.empty() ? kernels : found, found.empty());

    subject_.kernel = found[0].name;
    LaunchOptions options = wish_.launch;
    if (const auto& block = found[0].block; block && options.block.empty())
      options.block = fmt::format("{}", fmt::join(*block, ","));
    const std::vector<Parameter> parameters = parameters_of(found[0]);
    describe_launch(subject_, options, parameters, note_);
    if (fits(subject_.launches[0], parameters)) return;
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
    subject_.launches.clear();
    subject_.expected.clear();
  }

  void no_single_kernel(const std::vector<ptx::Entry>& kernels, bool none) const {
    std::string names;
    for (const ptx::Entry& entry : kernels) {
      const std::string name = source_name(entry);
      names +=
          (names.empty() ? "" : ", ") + (none || name == entry.name ? name : fmt::format("{} as {}", name, entry.name));
    }
    names = printable(names, 1000);
    if (!wish_.kernel.empty())
      throw UsageError(fmt::format("the source has {} kernel named {} (it has: {})", none ? "no" : "more than one",
                                   wish_.kernel, names));
    note_(fmt::format("there is no single kernel, so the source is only compiled; name one with --kernel{}",
                      names.empty() ? "" : " (it has: " + names + ")"));
  }

  Lab lab_;
  Case& subject_;
  const Wish& wish_;
  const Announce& note_;
  bool may_be_program_ = false;
};

}  // namespace

Lab bind_source(const Lab& lab, Case& subject, const Wish& wish, const Announce& note) {
  return Binder(lab, subject, wish, note).run();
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
