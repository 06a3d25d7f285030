// Takes what a launch prints, in the process that runs it.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "generator/core/printed.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

/// While it lives, the process's standard output goes to a file in memory.
class CapturedOutput {
 public:
  CapturedOutput() {
    std::fflush(stdout);
    if (!file_ || !saved_ || ::dup2(file_.get(), STDOUT_FILENO) < 0)
      throw MachineError("what a kernel prints cannot be captured: " + error_text(errno));
  }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput() {
    std::fflush(stdout);
    ::dup2(saved_.get(), STDOUT_FILENO);
  }

  /// As printed_buffer makes it, of the first MiB. No valid program prints that much.
  [[nodiscard]] std::string buffer() const {
    std::fflush(stdout);
    std::string text(static_cast<size_t>(std::clamp<off_t>(::lseek(file_.get(), 0, SEEK_CUR), 0, 1 << 20)), '\0');
    if (::pread(file_.get(), text.data(), text.size(), 0) != std::ssize(text))
      throw MachineError("what a kernel has printed cannot be read: " + error_text(errno));
    return printed_buffer(text);
  }

 private:
  FileDescriptor file_{::memfd_create("printed", MFD_CLOEXEC)};
  FileDescriptor saved_{::dup(STDOUT_FILENO)};
};

}  // namespace warpsmith
