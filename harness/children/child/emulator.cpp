// Runs PTX in the emulator, and answers as an executor does.
#include "generator/ptx/machine/machine.hpp"
#include "harness/children/child/roles.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/sandbox/run_protocol.hpp"

namespace warpsmith {
namespace {

using Result = RunReply::Result;

RunReply run(std::optional<ptx::Image>& module, const RunRequest& request, const KernelLaunch& job) {
  const ptx::Launch launch = ptx::launch_for(job.kernel, job.launch, request.steps(), request.sanitizer);
  try {
    ptx::Output output = ptx::emulate(module ? *module : module.emplace(request.code), launch);
    return {.output = {std::move(output.buffers), output.guards_intact, std::move(output.trace)}};
  } catch (const ptx::Unsupported& error) {
    return {.result = Result::Unsupported, .message = error.what()};
  } catch (const ptx::BadLaunch& error) {
    return {.result = Result::Skipped, .message = error.what()};
  } catch (const ptx::Fault& error) {
    return {.result = error.cause == ptx::Fault::Cause::Trap ? Result::Trap : Result::Fault,
            .message = error.what(),
            .place = error.place};
  } catch (const ptx::Race& error) {
    return {.result = Result::DataRace, .message = error.what()};
  } catch (const ptx::Hang& error) {
    return {.result = Result::Hang, .message = error.what()};
  }
}

}  // namespace

void serve_emulator() {
  confine(false);
  seal();
  wire::Channel channel;
  while (const auto request = channel.receive<RunRequest>()) {
    std::optional<ptx::Image> module;
    for (const KernelLaunch& job : request->launches) {
      const RunReply reply = run(module, *request, job);
      channel.send(reply);
      if (reply.result > Result::Skipped) return;
    }
  }
}

}  // namespace warpsmith
