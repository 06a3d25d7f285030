// Any text as PTX, and as a stored program. The kernel `k` is also run for a few steps, since a function is only
// decoded when it is called.
#include "generator/core/language.hpp"
#include "generator/ptx/form/entries.hpp"
#include "generator/ptx/machine/machine.hpp"
#include "generator/ptx/program/stored.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace warpsmith::ptx;
  const std::string buffer(256, '\1');
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  entries_of(text);
  try {
    const Program program = parse_program(text);
    if (parse_program(to_text(program)) != program) std::abort();
  } catch (const warpsmith::MalformedProgram&) {  // NOLINT(bugprone-empty-catch): most texts have no launch.
  }
  try {
    // What was printed reads back as it was.
    const std::string printed = print(parse(text));
    if (print(parse(printed)) != printed) std::abort();
  } catch (const Unsupported&) {
    return 0;
  }
  try {
    Image module(text);
    emulate(module, {.kernel = "k",
                     .grid = {2, 1, 1},
                     .block = {3, 1, 1},
                     .shared_bytes = 64,
                     .arguments = {{buffer}, {buffer}},
                     .steps = 5000,
                     .sanitizer = {.enabled = size % 2 == 0}});
    // NOLINTBEGIN(bugprone-empty-catch): each is an answer. Anything else that is thrown is a bug.
  } catch (const Unsupported&) {
  } catch (const BadLaunch&) {
  } catch (const Fault&) {
  } catch (const Hang&) {
  } catch (const Race&) {
  }
  // NOLINTEND(bugprone-empty-catch)
  return 0;
}
