// A shared library opened at run time, so that one binary serves every toolkit and starts without a driver.
#pragma once

#include <dlfcn.h>

#include <string>

#include "harness/support/errors.hpp"

namespace warpsmith {

/// Never closed: a child ends with _exit.
class Library {
 public:
  explicit Library(const std::string& path) : handle_(::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw MachineError(::dlerror());
  }

  template <class Function>
  Function* find(const char* name) const {
    void* address = ::dlsym(handle_, name);
    if (address == nullptr) throw MachineError(::dlerror());
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

// The second step lets the headers' macros choose a function's version, as in cuMemAlloc_v2.
#define WARPSMITH_FIND_EXPANDED(library, function) (library).find<decltype(function)>(#function)
#define WARPSMITH_FIND(library, function) WARPSMITH_FIND_EXPANDED(library, function)

}  // namespace warpsmith
