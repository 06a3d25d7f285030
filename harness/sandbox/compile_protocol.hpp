// The messages between warpsmith and a child that holds NVRTC, nvJitLink or the driver's compiler.
#pragma once

#include "harness/support/wire.hpp"

namespace warpsmith {

/// On a child's standard error, this comes before the place where it crashed or hangs.
inline constexpr const char* kFaultMarker = "warpsmith-fault: ";
/// The same for the caller of the function that hangs.
inline constexpr const char* kCallerMarker = "warpsmith-caller: ";

struct CompileRequest {
  std::string source;
  std::vector<std::string> options;
  bool link_time_ir = false;  ///< The reply has that in place of a cubin.
  static auto wire(auto& m) { return std::tie(m.source, m.options, m.link_time_ir); }
};

struct LinkRequest {
  std::vector<std::string> inputs;
  std::vector<std::string> options;
  bool link_time_ir = false;  ///< The inputs are that, and not cubins.
  bool to_ptx = false;
  static auto wire(auto& m) { return std::tie(m.inputs, m.options, m.link_time_ir, m.to_ptx); }
};

struct CompileReply {
  enum class Result : std::uint8_t { Built, Refused, BadOption, OutOfMemory, NoBuiltins, InternalError, Unable };
  Result result = Result::Built;
  std::string log;
  std::string cubin;
  std::string ptx;
  static auto wire(auto& m) { return std::tie(m.result, m.log, m.cubin, m.ptx); }
};

struct ProbeReply {
  std::string version;
  std::vector<int> architectures;
  std::vector<std::string> accepted;  ///< Those of the asked options that it knows.
  static auto wire(auto& m) { return std::tie(m.version, m.architectures, m.accepted); }
};

}  // namespace warpsmith
