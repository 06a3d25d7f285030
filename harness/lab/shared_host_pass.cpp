// Builds a whole program at many levels with one pass over the host's code, which takes most of a build's time.
#include "harness/compilers/pipeline.hpp"
#include "harness/lab/shared.hpp"

namespace warpsmith {

Build Lab::build_on_shared_host_pass(const Unit& unit, const Level& level, const Trial& trial) const {
  const BuildRequest wanted = request(unit, level, trial.build);
  BuildRequest plain = request(unit, compiler().unoptimized(), trial.build);
  auto metered = [&](const std::function<Build()>& work) {
    const MeteredCore core(cores(), trial.queue, trial.meter);
    Build made = work();
    shared_->compiler_cpu_seconds += made.cpu_seconds;
    return made;
  };
  auto in_full = [&](const BuildRequest& asked) {
    return metered([&] { return build_level(sandbox(), toolkit(), asked); });
  };
  // The first caller makes the build for its front end, and others wait for it. Only the first gets `true`.
  auto once = [&](const BuildRequest& asked, const std::function<Build()>& make) {
    std::unique_lock all(shared_->mutex);
    Shared::Kept& kept = shared_->programs[fmt::format(
        "{}\n{}\n{}\n{}\n{}\n{}\n{}", toolkit().path.string(), toolkit().version, arch().name(), asked.runtime.string(),
        shell_command(asked.flags), shell_command(asked.level.front_end), stable_hash(shell_command(asked.sources)))];
    all.unlock();
    const std::scoped_lock lock(kept.mutex);
    const bool first = !kept.build || kept.build->outcome.stopped_by(Obstacle::Machine);
    if (first) kept.build = make();
    return std::pair(*kept.build, first);
  };

  const bool is_plain = wanted.level.flags() == plain.level.flags() && wanted.level.route == plain.level.route;
  plain.leaves_room = compiler().info().replaces_device_code && !plain.level.links();
  if (wanted.product != Product::Program || (!is_plain && (!plain.leaves_room || level.links())))
    return in_full(wanted);
  Build host = once(plain, [&] {
                 shared_->tell("building the program with " + toolkit().label());
                 return in_full(plain);
               }).first;
  if (is_plain) return host;
  auto on_host = [&](const Build* front) {
    return metered([&] {
      std::optional<Build> made = compiler().with_device_code(sandbox(), toolkit(), wanted, host, front);
      if (!made) return build_level(sandbox(), toolkit(), wanted);
      made->code.cuda = host.code.cuda;
      return std::move(*made);
    });
  };
  auto [front, is_own] = once(wanted, [&] { return on_host(nullptr); });
  return is_own ? std::move(front) : on_host(&front);
}

}  // namespace warpsmith
