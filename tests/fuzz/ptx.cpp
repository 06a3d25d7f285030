// Any text as PTX. The kernel `k` is also run for a few steps, since a function is only decoded when it is called.
#include "harness/ptx/machine.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace warpsmith::ptx;
  const std::string buffer(256, '\1');
  try {
    Module module({reinterpret_cast<const char*>(data), size});
    emulate(module, {.kernel = "k",
                     .grid = {2, 1, 1},
                     .block = {3, 1, 1},
                     .shared_bytes = 64,
                     .arguments = {{buffer}, {buffer}},
                     .steps = 5000});
    // NOLINTBEGIN(bugprone-empty-catch): each is an answer. Anything else that is thrown is a bug.
  } catch (const Unsupported&) {
  } catch (const BadLaunch&) {
  } catch (const Fault&) {
  } catch (const Hang&) {
  }
  // NOLINTEND(bugprone-empty-catch)
  return 0;
}
