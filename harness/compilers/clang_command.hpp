// How clang is called: its levels, its options and one run of it.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// clang always includes this header of cuRAND, which many installs lack. An empty file does.
inline constexpr const char* kCurandHeader = "curand_mtgp32_kernel.h";

inline constexpr std::array kClangLibraries{"-lcudart_static", "-ldl", "-lrt", "-pthread"};

Levels clang_levels();

/// The options for PTX, without any path.
std::vector<std::string> clang_options(const BuildRequest& request);

/// Builds a whole program. Its PTX comes along only with the request's `runtime`.
Build link_with_clang(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request);

/// Compiles the request's source to text: PTX, unless `more` says otherwise. With `log`, that gets all it prints.
Build run_clang(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request,
                const std::vector<std::string>& more = {}, std::string* log = nullptr);

}  // namespace warpsmith
