// What warpsmith-child can be asked to do. Each role confines the process first.
#pragma once

#include <string>

namespace warpsmith {

/// Answers one CompileRequest with a CompileReply.
void serve_compile(const std::string& library);
/// Answers a list of options with a ProbeReply.
void serve_probe(const std::string& library);
/// Answers one LinkRequest with a CompileReply. `major` is the library's version of CUDA, as in "13".
void serve_link(const std::string& library, const std::string& major);
/// Answers one CompileRequest, which holds PTX and options of ptxas, with what the driver makes of it.
void serve_jit();
/// Sends a Device, then answers each RunRequest with a RunReply for each launch. Ends after a fault or a hang.
/// A tool that watches the executor, such as compute-sanitizer, needs it not to be sealed.
void serve_executor(bool sealed);
/// Answers each RunRequest, which holds PTX, as an executor does. Its watchdog counts instructions and not time.
void serve_emulator();

/// Makes a crash or a hang print its place, as in "warpsmith-fault: libnvrtc+0x1f00".
void report_faults();

}  // namespace warpsmith
