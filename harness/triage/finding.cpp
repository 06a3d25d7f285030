#include "harness/triage/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/program/text.hpp"
#include "generator/reference/reference.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {

std::string Finding::reliability() const {
  return flaky() ? fmt::format("flaky ({} of {})", reproduced, tries) : "deterministic";
}

std::string Finding::title() const {
  constexpr std::array symptoms{"the compiler crashes", "valid code is refused", "the compiler hangs",
                                "illegal instruction",  "device fault",          "the kernel hangs",
                                "wrong result"};
  std::string text = fmt::format("{} at {}{}", symptoms.at(static_cast<size_t>(failure.kind)), failure.level,
                                 emulated() ? " (emulated)" : "");
  if (!signature.triggers.empty()) {
    const std::string& trigger = signature.triggers[0];
    text += (is_flow(trigger) ? " when " : " with ") + replace_all(trigger, ">", " feeds ");
  }
  if (goes_by_message(failure.kind) || failure.kind == Kind::DeviceFault) text += ": " + failure.detail;
  return printable(text, 140);
}

bool Finding::shows_in(const Row& row) const {
  // A crash has another address in each version, but a refusal keeps its words.
  return row.result.starts_with(name_of(failure.kind)) &&
         (failure.kind != Kind::CompilerReject || row.result.ends_with(scrub(failure.detail)));
}

std::vector<fs::path> finding_folders(const fs::path& root) {
  if (!fs::is_directory(root)) throw UsageError(root.string() + " is no folder");
  if (fs::exists(root / "finding.json")) return {root};
  std::vector<fs::path> folders;
  for (auto entry = fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    const bool partial = entry->path().filename().string().starts_with(kPartialPrefix);
    const bool found = !partial && entry->is_directory() && fs::exists(entry->path() / "finding.json");
    if (found) folders.push_back(entry->path());
    if (found || partial || entry.depth() >= 3) entry.disable_recursion_pending();
  }
  std::ranges::sort(folders);
  return folders;
}

Case load_program(const fs::path& path) {
  try {
    Program program = parse_program(read_file(path));
    ReferenceResult result = run_reference(program);
    if (result.refusal)
      throw UsageError(fmt::format("{} is not well defined: {}", path.string(), result.refusal->message));
    return make_case(std::move(program), std::move(result.outputs));
  } catch (const MalformedProgram& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace warpsmith
