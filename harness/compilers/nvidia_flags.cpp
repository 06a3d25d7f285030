#include "harness/compilers/nvidia_flags.hpp"

#include <algorithm>

#include "harness/compilers/user_flags.hpp"

namespace warpsmith {
namespace {

constexpr const char* kInt128 = "--device-int128";
constexpr const char* kNoContraction = "--fmad=false";
constexpr const char* kCpp20 = "-std=c++20";
constexpr const char* kMinimal = "-minimal";

}  // namespace

Levels nvidia_levels() {
  using enum Level::Role;
  // NVRTC has no -O0. The numbers are those of ptxas, and only -G turns the NVVM optimizer off.
  // Those with one turn nearly always give the machine code of O3. O1 never does, and needs no front end of its own.
  auto effort = [](unsigned n, Level level) {
    level.name = fmt::format("O{}", n);
    level.back_end = {fmt::format("-Xptxas=-O{}", n)};
    level.assembler = {fmt::format("-O{}", n)};
    level.effort = n;
    return level;
  };
  auto fast = [](const std::string& how, unsigned turns) {
    return Level{.name = "fc-" + how,
                 .turns = turns,
                 .front_end = {"-Ofc=" + how},
                 .assembler = {"--Ofast-compile=" + how},
                 .front_end_sets_back_end = true};
  };
  return {
      effort(0, {.name = {}, .role = Witness, .optimizes = {true, false}}),
      effort(1, {.name = {}, .turns = 10}),
      effort(2, {.name = {}, .turns = 1}),
      effort(3, {.name = {}, .role = Main}),
      {.name = "debug",
       .turns = 3,
       .front_end = {"-G"},
       .assembler = {"-g", "--dont-merge-basicblocks", "--return-at-end"},
       .optimizes = {false, false},
       .effort = 0},
      {.name = "dopt", .turns = 1, .front_end = {"-G", "--dopt=on"}, .assembler = {"--generate-line-info"}},
      fast("min", 4),
      fast("mid", 4),
      fast("max", 3),
      {.name = "low-registers", .turns = 4, .back_end = {"--maxrregcount=24"}, .assembler = {"--maxrregcount=24"}},
      {.name = "vectorize", .turns = 1, .front_end = {"--extra-device-vectorization"}},
      {.name = "jump-tables", .turns = 1, .front_end = {"--jump-table-density=0"}},
      {.name = "rdc",
       .turns = 3,
       .front_end = {"-rdc=true"},
       .route = Route::Separate,
       .remark = "two units, linked by nvJitLink"},
      {.name = "lto",
       .turns = 3,
       .front_end = {"-rdc=true", "-dlto"},
       .route = Route::LinkTime,
       .remark = "two units, optimized by nvJitLink"},
      {.name = "jit", .turns = 1, .route = Route::Driver, .remark = "compiled by the driver"},
      {.name = "raw-ptx",
       .turns = 6,
       .front_end = {"-Ofc=max"},
       .assembler = {"-O3"},
       .route = Route::RawPtx,
       .remark = "inlined, then ptxas -O3",
       .optimizes = {false, true}},
  };
}

std::vector<std::string> flags_for(const SourceNeeds& needs, bool minimal) {
  std::vector<std::string> flags;
  if (needs.int128) flags.emplace_back(kInt128);
  if (needs.no_contraction) flags.emplace_back(kNoContraction);
  if (needs.cpp20) flags.emplace_back(kCpp20);
  if (minimal) flags.emplace_back(kMinimal);
  return flags;
}

void read_needs(std::span<const std::string> flags, Case& subject) {
  auto has = [&](const char* flag) { return std::ranges::count(flags, flag) != 0; };
  subject.needs = {.int128 = has(kInt128), .no_contraction = has(kNoContraction), .cpp20 = has(kCpp20)};
  subject.minimal = has(kMinimal);
}

std::vector<std::string> nvidia_options(const Toolkit& toolkit, const BuildRequest& request) {
  std::vector<std::string> all{"-arch=" + request.arch.name(request.product == Product::Ptx ? "compute" : "sm")};
  // The level's flags come later, and so win. Generated code has unused variables, which must not become errors.
  std::ranges::copy(request.flags, std::back_inserter(all));
  if (!request.flags.empty()) all.emplace_back("-w");
  std::ranges::copy(request.level.flags(), std::back_inserter(all));
  SourceNeeds needs = request.needs;
  needs.no_contraction = needs.no_contraction && !sets_contraction(request.flags);
  needs.cpp20 = needs.cpp20 && standard_under(request.flags) == 0;
  needs.int128 = needs.int128 && std::ranges::count(request.flags, kInt128) == 0;
  std::ranges::copy(flags_for(needs, request.minimal && toolkit.knows(kMinimal)), std::back_inserter(all));
  return all;
}

std::string nvcc_phase(const BuildRequest& request) {
  if (request.product == Product::Program) return "--link";
  if (request.product != Product::Cubin) return request.product == Product::Ptx ? "-ptx" : "-ltoir";
  return request.level.route == Route::HostPass ? "-c" : "-cubin";
}

std::vector<std::string> nvcc_options(std::span<const std::string> options) {
  std::vector<std::string> shared(options.begin(), options.end());
  std::erase_if(shared, [](const std::string& option) { return option == kMinimal || option == kInt128; });
  // With -arch=sm_90a alone, nvcc also builds for plain sm_90, which lacks instructions. -dlto allows no other form.
  const bool may_name_code = std::ranges::count(shared, "-dlto") == 0;
  for (std::string& option : shared) {
    if (!may_name_code || !option.starts_with("-arch=sm_")) continue;
    const Arch arch = parse_arch(option.substr(option.find('=') + 1));
    if (arch.suffix != 0) option = "--generate-code=arch=" + arch.name("compute") + ",code=" + arch.name();
  }
  return shared;
}

}  // namespace warpsmith
