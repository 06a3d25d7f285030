#include "harness/compilers/nvidia_flags.hpp"

#include <algorithm>

namespace warpsmith {
namespace {

constexpr const char* kInt128 = "--device-int128";
constexpr const char* kNoContraction = "--fmad=false";
constexpr const char* kMinimal = "-minimal";

}  // namespace

Levels nvidia_levels() {
  using enum Level::Role;
  // NVRTC has no -O0. The numbers are those of ptxas, and only -G turns the NVVM optimizer off.
  // Those with one turn nearly always give the machine code of O3. O1 never does, and needs no front end of its own.
  return {
      {.name = "O0", .role = Witness, .back_end = {"-Xptxas=-O0"}, .optimizes = {true, false}, .effort = 0},
      {.name = "O1", .turns = 10, .back_end = {"-Xptxas=-O1"}, .effort = 1},
      {.name = "O2", .turns = 1, .back_end = {"-Xptxas=-O2"}, .effort = 2},
      {.name = "O3", .role = Main, .back_end = {"-Xptxas=-O3"}, .effort = 3},
      {.name = "debug", .turns = 3, .front_end = {"-G"}, .optimizes = {false, false}, .effort = 0},
      {.name = "dopt", .turns = 1, .front_end = {"-G", "--dopt=on"}},
      {.name = "fc-min", .turns = 4, .front_end = {"-Ofc=min"}, .front_end_sets_back_end = true},
      {.name = "fc-mid", .turns = 4, .front_end = {"-Ofc=mid"}, .front_end_sets_back_end = true},
      {.name = "fc-max", .turns = 3, .front_end = {"-Ofc=max"}, .front_end_sets_back_end = true},
      {.name = "low-registers", .turns = 4, .back_end = {"--maxrregcount=24"}},
      {.name = "vectorize", .turns = 1, .front_end = {"--extra-device-vectorization"}},
      {.name = "jump-tables", .turns = 1, .front_end = {"--jump-table-density=0"}},
  };
}

std::vector<std::string> flags_for(const SourceNeeds& needs, bool minimal) {
  std::vector<std::string> flags;
  if (needs.int128) flags.emplace_back(kInt128);
  if (needs.no_contraction) flags.emplace_back(kNoContraction);
  if (minimal) flags.emplace_back(kMinimal);
  return flags;
}

void read_needs(std::span<const std::string> flags, Case& subject) {
  auto has = [&](const char* flag) { return std::ranges::count(flags, flag) != 0; };
  subject.needs = {.int128 = has(kInt128), .no_contraction = has(kNoContraction)};
  subject.minimal = has(kMinimal);
}

std::vector<std::string> nvidia_options(const Toolkit& toolkit, const BuildRequest& request) {
  std::vector<std::string> all{"-arch=" + request.arch.name(request.product == Product::Ptx ? "compute" : "sm")};
  std::ranges::copy(request.level.flags(), std::back_inserter(all));
  std::ranges::copy(flags_for(request.needs, request.minimal && toolkit.knows(kMinimal)), std::back_inserter(all));
  return all;
}

std::vector<std::string> nvcc_options(std::span<const std::string> options) {
  std::vector<std::string> shared(options.begin(), options.end());
  std::erase_if(shared, [](const std::string& option) { return option == kMinimal || option == kInt128; });
  return shared;
}

}  // namespace warpsmith
