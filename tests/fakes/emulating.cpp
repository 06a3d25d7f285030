#include "tests/fakes/emulating.hpp"

#include <cstdlib>
#include <regex>
#include <utility>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/machine/machine.hpp"

using namespace warpsmith;

namespace {

void plant(std::string& text, const char* variable) {
  for (const std::string& plan : split(std::getenv(variable) != nullptr ? std::getenv(variable) : "", ';')) {
    const size_t middle = plan.find('=');
    text = std::regex_replace(text, std::regex(plan.substr(0, middle)), plan.substr(middle + 1));
  }
}

}  // namespace

std::unique_ptr<EmulatedModule> EmulatedModule::of(const std::string& cubin) {
  constexpr std::string_view kStart = "ptx(ret; }";
  const size_t start = cubin.find(kStart);
  const bool by_driver = cubin.starts_with(".version");
  if (start == std::string::npos && !by_driver) return nullptr;
  std::string text = cubin.substr(by_driver ? cubin.find('\n', cubin.find(".address_size")) : start + kStart.size());
  text = text.substr(0, text.rfind(".entry after_ptx"));
  plant(text, "FAKE_DRIVER_PLANT_ALWAYS");
  if (!cubin.starts_with("plain")) plant(text, "FAKE_DRIVER_PLANT");
  return std::make_unique<EmulatedModule>(ptx::parse(".version 8.0\n.target sm_90\n.address_size 64" + text));
}

bool EmulatedModule::launch(const std::string& kernel, unsigned grid, std::array<unsigned, 3> block, void** parameters,
                            const char* end) {
  ptx::Launch launch{.kernel = kernel, .grid = {grid, 1, 1}, .block = block, .steps = 10'000'000};
  std::vector<ptx::Declaration> declared;
  ptx::each_function(module, [&](const ptx::Function& f) {
    if (f.name == kernel) declared = f.parameters;
  });
  launch.arguments.resize(declared.size());
  // Each buffer reaches up to the next.
  for (size_t i = declared.size(); i-- > 0;) {
    const size_t size = declared[i].bytes().value_or(0);
    const char* start = size == 8 ? *static_cast<const char**>(parameters[i]) : static_cast<const char*>(parameters[i]);
    launch.arguments[i] = {{start, size == 8 ? std::exchange(end, start) : start + size}, size != 8};
  }
  try {
    const ptx::Output output = ptx::emulate(image, launch);
    for (size_t i = 0; i < declared.size(); ++i) {
      if (!launch.arguments[i].by_value) output.buffers[i].copy(*static_cast<char**>(parameters[i]), std::string::npos);
    }
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}
