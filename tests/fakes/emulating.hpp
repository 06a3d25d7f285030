// The part of the fake driver that runs PTX which has gone through the fake NVRTC, in warpsmith's emulator.
// FAKE_DRIVER_PLANT="old=new;old=new" changes the PTX of optimized builds first, and FAKE_DRIVER_PLANT_ALWAYS that of
// all. Each `old` is a regular expression.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "generator/ptx/machine/image.hpp"

struct EmulatedModule {
  explicit EmulatedModule(warpsmith::ptx::Module parsed) : module(std::move(parsed)) {}

  /// Null unless the fake cubin holds PTX.
  static std::unique_ptr<EmulatedModule> of(const std::string& cubin);

  /// All buffers lie in memory that ends at `end`. False for a fault.
  bool launch(const std::string& kernel, unsigned grid, std::array<unsigned, 3> block, void** parameters,
              const char* end);

  warpsmith::ptx::Module module;
  warpsmith::ptx::Image image{module};
};
