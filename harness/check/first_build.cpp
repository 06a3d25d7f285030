#include "harness/check/first_build.hpp"

#include "harness/compilers/refusal.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// The flags that a source may ask for, and linking.
constexpr int kMostRemedies = 4;

bool mentions_main(const Case& subject) {
  return std::ranges::any_of(subject.files(), [](const std::string& text) {
    return has_word(text, "main") && (contains(text, "main(") || contains(text, "main ("));
  });
}

bool is_refused(const Build& build, std::initializer_list<RefusedFor> ways) {
  return build.outcome.failed_as(Kind::CompilerReject) && std::ranges::count(ways, refusal_in(build.outcome.log)) != 0;
}

class BuildChooser {
 public:
  BuildChooser(Lab lab, Case& subject, const SourceOptions& given, const Announce& note)
      : lab_(std::move(lab)),
        subject_(subject),
        given_(given),
        note_(note),
        may_be_program_(given.kernel.empty() && !given.every_kernel && !given.launch.for_kernel() &&
                        mentions_main(subject)) {}

  std::pair<Lab, Build> run() {
    Build build = first_build();
    const bool may_be_limit =
        may_be_program_ ? build.outcome.failed_as(Kind::CompilerReject)
                        : is_refused(build, {RefusedFor::HostCode, RefusedFor::Missing, RefusedFor::InSource});
    if (may_be_limit && !lab_.compiler().info().takes_host_code) change_compiler(build);
    return {lab_, std::move(build)};
  }

 private:
  void take_as_program(bool whole) {
    UserSource source = subject_.user();
    source.must_link = !whole && source.parts.size() > 1;
    subject_.origin = whole ? Subject(UserProgram{source}) : Subject(UserKernel{source});
  }

  Build first_build() {
    take_as_program(may_be_program_ && lab_.compiler().info().takes_host_code);
    Build build = first_compile(lab_, subject_);
    for (int turn = 0; turn < kMostRemedies && build.outcome.failed_as(Kind::CompilerReject) && remedy(build); ++turn)
      build = first_compile(lab_, subject_);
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
    if (!subject_.is<UserProgram>()) return false;
    if (is_refused(refused, {RefusedFor::NoMain})) {
      take_as_program(false);
      return true;
    }
    return is_refused(refused, {RefusedFor::Missing}) && subject_.user().parts.size() > 1 &&
           !std::exchange(subject_.as_users().must_link, true);
  }

  /// NVRTC has no host code and few headers, so its refusal may be no fault of the source.
  void change_compiler(Build& build) {
    const CompilerInfo& info = lab_.compiler().info();
    std::optional<Lab> other = lab_.with_compiler(find_compiler(info.sibling));
    if (!other && !given_.keep_levels) other = lab_.with_compiler(find_compiler(info.rival));
    const std::string refusal = printable(error_line(build.outcome.log), 300);
    if (may_be_program_ && (!other || given_.keep_compiler))
      throw MachineError(
          fmt::format("{} cannot build a whole program; {}", info.title,
                      other ? "leave --compiler out" : "install nvcc or clang, as with `warpsmith toolkits add 13.0`"));
    if (!other) return;
    if (may_be_program_) require_asked_version(lab_, *other);
    const Lab before = std::exchange(lab_, *other);
    Build again = first_build();
    if (given_.keep_compiler && again.ok())
      throw MachineError(fmt::format("{} takes the source, and {} does not: {}; leave --compiler out",
                                     lab_.toolkit().label(), info.title, refusal));
    if (!again.ok() && !may_be_program_ && (given_.keep_compiler || is_refused(build, {RefusedFor::InSource}))) {
      lab_ = before;
      return;
    }
    require_asked_version(before, lab_);
    note_(fmt::format("{} is used, since {}", lab_.toolkit().label(),
                      may_be_program_ ? "the source has host code" : info.title + " says: " + refusal));
    if (!given_.keep_toolkit) name_dropouts(before);
    build = std::move(again);
  }

  /// A pass with another version would say nothing of the one that the user has asked about.
  void require_asked_version(const Lab& asked, const Lab& other) const {
    const unsigned cuda = asked.toolkit().cuda();
    if (given_.keep_toolkit && other.toolkit().cuda() != cuda)
      throw MachineError(fmt::format(
          "{} cannot build the source, and no other compiler of CUDA {}.{} is installed; leave --toolkit out to use {}",
          asked.toolkit().label(), cuda / 100, cuda % 100, other.toolkit().label()));
  }

  void name_dropouts(const Lab& before) const {
    const std::vector<Toolkit> usable = lab_.compiler().installed(lab_.sandbox());
    std::vector<std::string> versions;
    for (const Toolkit& toolkit : before.compiler().installed(lab_.sandbox())) {
      if (std::ranges::count(usable, toolkit.cuda(), &Toolkit::cuda) == 0) versions.push_back(toolkit.version);
    }
    if (!versions.empty())
      note_(fmt::format("left out for having only {1}, and no {2}: CUDA {0}", fmt::join(versions, ", "),
                        before.compiler().info().title, lab_.compiler().info().title));
  }

  Lab lab_;
  Case& subject_;
  const SourceOptions& given_;
  const Announce& note_;
  bool may_be_program_;
};

}  // namespace

Build first_compile(const Lab& lab, const Case& subject) {
  const Trial trial{.queue = Queue::Triage, .build = {.product = Product::AllPtx}};
  Build build = subject.is<UserProgram>() ? first_program_build(lab, subject)
                                          : lab.build(make_unit({&subject}), lab.compiler().unoptimized(), trial);
  // The refusal may be this level's own bug.
  if (!build.ok() &&
      !is_refused(build, {RefusedFor::HostCode, RefusedFor::Missing, RefusedFor::InSource, RefusedFor::NoMain}))
    build = lab.build(make_unit({&subject}), lab.compiler().witness(), trial);
  return build;
}

std::pair<Lab, Build> choose_build(const Lab& lab, Case& subject, const SourceOptions& given, const Announce& note) {
  if (subject.is_ptx()) return {lab, first_compile(lab, subject)};
  return BuildChooser(lab, subject, given, note).run();
}

}  // namespace warpsmith
