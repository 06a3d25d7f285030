#include "harness/libfuzzer/options.hpp"

#include <CLI/CLI.hpp>

#include "harness/support/errors.hpp"

namespace warpsmith::libfuzzer {
namespace {

std::unique_ptr<CLI::App> parser_for(Options& o) {
  auto app = std::make_unique<CLI::App>("warpsmith's options, beside libFuzzer's. Write them as --name=value.",
                                        "warpsmith-libfuzzer");
  app->set_help_flag();
  app->footer("Example: warpsmith-libfuzzer --known=crashes -jobs=8 -max_total_time=600 found corpus");
  for (const auto& [name, value] : {std::pair{"--target", &o.lab.target},
                                    {"--compiler", &o.lab.compiler},
                                    {"--toolkit", &o.lab.toolkit},
                                    {"--ptxas", &o.lab.ptxas},
                                    {"--arch", &o.lab.arch}})
    app->add_option(name, *value, "As for `warpsmith run`")->take_last();
  app->add_option("--flag", o.lab.flags, "As for `warpsmith run`");
  app->add_flag("--allow-mps", o.lab.allow_mps, "As for `warpsmith run`");
  app->add_option("--levels", o.lab.levels, "The levels to build (default: O0,O3)")->take_last();
  app->add_option("--language", o.language, "Of fresh programs: cuda (the default), ptx or all")->take_last();
  app->add_option("--profile", o.profile, "For fresh programs")->take_last();
  app->add_option("--known", o.known, "Do not stop at the findings under this folder");
  return app;
}

}  // namespace

Options parse_options(std::span<char* const> arguments) {
  constexpr std::string_view kPrefix = "-artifact_prefix=";
  Options options;
  std::vector<std::string> own;
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(kPrefix)) options.artifact_prefix = argument.substr(kPrefix.size());
    if (argument.starts_with("--")) own.emplace(own.begin(), argument);
  }
  try {
    parser_for(options)->parse(own);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}\n{}", error.what(), usage()));
  }
  return options;
}

std::string usage() {
  Options unused;
  return parser_for(unused)->help();
}

}  // namespace warpsmith::libfuzzer
