// The warpsmith program: declares the commands, and turns errors into exit statuses.
#include <system_error>

#include "generator/core/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"

int main(int argc, char** argv) {
  using namespace warpsmith;
  using namespace warpsmith::cli;
  constexpr int kExitInterrupted = 130;
  auto fail = [](const std::exception& error, int status) {
    std::fprintf(stderr, "%s %s\n", paint("warpsmith:", Colour::Red, stderr).c_str(), error.what());
    return status;
  };
  occupy_standard_descriptors();
  try {
    const int status = parse_and_run(argc, argv, [](Arguments& top) {
      for (auto add :
           {add_run,    add_status,    add_report, add_show,     add_mark,        add_merge, add_compare,
            add_corpus, add_generate,  add_check,  add_reduce,   add_interesting, add_group, add_blame,
            add_export, add_catalogue, add_audit,  add_toolkits, add_doctor,      add_bench, add_completion}) {
        add(top);
      }
    });
    // A reader that has had enough, as `head` does, is no trouble.
    if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && errno != EPIPE)
      throw MachineError("cannot write to standard output: " + error_text(errno));
    return status;
  } catch (const std::system_error& error) {
    const bool too_many = error.code() == std::errc::resource_unavailable_try_again;
    return fail(too_many ? MachineError("cannot start a thread; raise `ulimit -u` or `ulimit -v`, or lower --jobs")
                         : MachineError(error.what()),
                kExitMachine);
  } catch (const UsageError& error) {
    return fail(error, kExitUsage);
  } catch (const Cancelled& error) {
    return fail(error, kExitInterrupted);
  } catch (const std::exception& error) {
    return fail(error, kExitMachine);
  }
}
