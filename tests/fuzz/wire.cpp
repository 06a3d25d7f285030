// The body of a message of each type is refused, or else it packs to the same bytes.
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/sandbox/run_protocol.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

namespace {

template <class Message>
void read_as(const std::string& packed) {
  std::string_view stream = packed;
  try {
    if (const auto message = wire::unpack<Message>(stream))
      fuzz::expect(wire::pack(*message) + std::string(stream) == packed, "a message round-trips");
  } catch (const wire::Damaged&) {
    return;
  }
}

template <class... Message>
void read_as_each(const std::string& packed) {
  (read_as<Message>(packed), ...);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  const std::string bytes(fuzz::text_of(data, size));
  std::string framed;
  wire::put(framed, bytes);
  for (const std::string& packed : {bytes, framed})
    read_as_each<CompileRequest, CompileReply, ProbeReply, Device, RunRequest, RunReply>(packed);
  return 0;
}
