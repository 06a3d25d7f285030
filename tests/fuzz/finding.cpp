// The input stands for each JSON file of a finding in turn. The finding is refused, or else it round-trips.
#include "harness/bugs/bug_files.hpp"
#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

namespace {

void write_all(const fs::path& folder, const FileSet& files) {
  for (const auto& [name, contents] : files) write_scratch_file(folder / name, contents);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  static const TemporaryFolder folder;
  static const FileSet sound = [] {
    FileSet files = bug_files(load_bug(WARPSMITH_SOURCE_DIR "/tests/fixtures/formats/finding-1"));
    files.erase(kProgramFile);
    write_all(folder.path(), files);
    return files;
  }();
  const std::string_view text = fuzz::text_of(data, size);
  // Only the summary is an object.
  for (const char* name : text.starts_with('{') ? std::vector{"finding.json"}
                                                : std::vector{"inputs.json", "expected.json", "actual.json"}) {
    write_scratch_file(folder.path() / name, text);
    std::optional<Bug> finding;
    try {
      finding = load_bug(folder.path());
    } catch (const UsageError&) {
      write_scratch_file(folder.path() / name, sound.at(name));
      continue;
    }
    const FileSet files = bug_files(*finding);
    write_all(folder.path(), files);
    fuzz::expect(bug_files(load_bug(folder.path())).at("inputs.json") == files.at("inputs.json"),
                 "what was stored opens again");
    write_all(folder.path(), sound);
  }
  return 0;
}
