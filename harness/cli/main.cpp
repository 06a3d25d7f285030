// The warpsmith program: declares the commands, and turns errors into exit statuses.
#include "harness/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace warpsmith;
  using namespace warpsmith::cli;
  constexpr int kExitInterrupted = 130;
  auto fail = [](const std::exception& error, int status) {
    std::fprintf(stderr, "warpsmith: %s\n", error.what());
    return status;
  };
  try {
    return parse_and_run(argc, argv, [](Arguments& top) {
      for (auto add :
           {add_run,    add_status,    add_report, add_show,     add_mark,        add_merge, add_compare,
            add_corpus, add_generate,  add_check,  add_reduce,   add_interesting, add_group, add_blame,
            add_export, add_catalogue, add_audit,  add_toolkits, add_doctor,      add_bench, add_completion}) {
        add(top);
      }
    });
  } catch (const UsageError& error) {
    return fail(error, kExitUsage);
  } catch (const Cancelled& error) {
    return fail(error, kExitInterrupted);
  } catch (const std::exception& error) {
    return fail(error, kExitMachine);
  }
}
