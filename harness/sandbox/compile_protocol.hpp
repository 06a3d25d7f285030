// The messages between warpsmith and a child that holds NVRTC.
#pragma once

#include "harness/support/wire.hpp"

namespace warpsmith {

/// On a crashed child's standard error, this comes before the place of the crash.
inline constexpr const char* kFaultMarker = "warpsmith-fault: ";

struct CompileRequest {
  std::string source;
  std::vector<std::string> options;
  static auto wire(auto& m) { return std::tie(m.source, m.options); }
};

struct CompileReply {
  enum class Result : std::uint8_t { Built, Refused, BadOption, OutOfMemory, NoBuiltins, InternalError };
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
