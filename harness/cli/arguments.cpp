#include "harness/cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "harness/support/duration.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith::cli {

namespace {

/// The letters to add, drop, change or swap in order to make one word of the other.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& own = cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      own = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) own = std::min(own, cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

/// The command or option that the word is a slip for, or else empty.
std::string likely_meant(const CLI::App& command, const std::string& word) {
  constexpr size_t kLongestName = 40;
  std::vector<std::string> names;
  for (const CLI::App* sub : command.get_subcommands({})) {
    if (!sub->get_group().empty()) names.push_back(sub->get_name());
  }
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  const std::string typed = word.substr(0, std::min(word.find('='), kLongestName));
  auto distance = [&](const std::string& name) {
    return typed.size() > 3 && name.starts_with(typed) ? 1 : edit_distance(typed, name);
  };
  const std::string best = std::ranges::min(names, {}, distance);
  return distance(best) <= (typed.size() > 5 ? 2 : 1) ? best : "";
}

std::string explain(const CLI::App& top, const CLI::ParseError& error) {
  const CLI::App* command = &top;
  std::string path = "warpsmith";
  while (command->remaining().empty() && !command->get_subcommands().empty()) {
    command = command->get_subcommands()[0];
    path += " " + command->get_name();
  }
  std::string what = error.what();
  if (const std::vector<std::string> extra = command->remaining(); !extra.empty()) {
    const std::string& word = extra[0];
    const bool has_commands = !command->get_subcommands({}).empty();
    what = word.starts_with('-') ? fmt::format("there is no option {:?} here", word)
                                 : (has_commands ? fmt::format("there is no command {:?}", word)
                                                 : fmt::format("{:?} is one argument too many", word));
    if (const std::string meant = likely_meant(*command, word); !meant.empty())
      return fmt::format("{}; did you mean `{} {}`?", what, path, meant);
  }
  return fmt::format("{}; see `{} --help`", what, path);
}

}  // namespace

Arguments Arguments::command(const std::string& name, const std::string& description, const std::string& examples) {
  CLI::App& sub = *app_.add_subcommand(name, description);
  sub.footer(examples.empty() ? "" : "Examples:\n" + examples);
  app_.require_subcommand(1);
  return Arguments(sub, action_, rests_);
}

void Arguments::text(const std::string& name, std::string& value, const std::string& help, const std::string& label) {
  const bool positional = name[0] != '-';
  app_.add_option(name, value, help)->type_name(positional ? "" : label)->required(positional)->default_str(value);
}

void Arguments::required(const std::string& name, std::string& value, const std::string& help,
                         const std::string& label) {
  app_.add_option(name, value, help)->type_name(label)->required();
}

void Arguments::texts(const std::string& name, std::vector<std::string>& values, const std::string& help,
                      const std::string& label) {
  app_.add_option(name, values, help)->type_name(label)->allow_extra_args(name[0] != '-');
}

void Arguments::choice(const std::string& name, std::string& value, const std::string& help,
                       std::span<const std::string_view> choices) {
  app_.add_option(name, value, help)
      ->type_name("")
      ->check(CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end())))
      ->default_str(value);
}

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

void Arguments::number(const std::string& name, const std::function<void(u64)>& set, const std::string& help, u64 least,
                       u64 most) {
  auto parse = [=](const std::string& given) {
    u64 value = 0;
    const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
    if (error != std::errc{} || end != given.data() + given.size() || value < least || value > most) {
      throw UsageError(fmt::format("{} takes a whole number from {} to {}, not {:?}", name, least, most, given));
    }
    set(value);
  };
  app_.add_option_function<std::string>(name, parse, help)->type_name("N");
}

void Arguments::duration(const std::string& name, const std::function<void(double)>& set, const std::string& help) {
  auto parse = [=](const std::string& given) {
    const auto seconds = parse_duration(given);
    if (!seconds)
      throw UsageError(fmt::format("{} takes a length of time such as 90s, 5m, 8h or 1h30m, under ten years, not {:?}",
                                   name, given));
    set(*seconds);
  };
  app_.add_option_function<std::string>(name, parse, help)->type_name("TIME");
}

void Arguments::lab(LabOptions& options) {
  text("--target", options.target, "Where kernels run: gpu, ptx, host, compile, or auto for the first that can",
       "NAME");
  text("--compiler", options.compiler, "What turns source into PTX: nvrtc (the default), nvcc, clang, or a path",
       "NAME|PATH");
  text("--toolkit", options.toolkit, "The version of CUDA to test", "VERSION|PATH");
  text("--ptxas", options.ptxas, "Another ptxas as the back end", "VERSION|PATH");
  texts("--flag", options.flags, "A flag for the compiler at every level, as in --flag=--use_fast_math", "FLAG");
  text("--arch", options.arch, "The architecture to build for, as in sm_90 or sm_100f (default: the GPU's, or sm_90)",
       "sm_NN");
  text("--levels", options.levels, "The levels to build, as in O0,O3", "LIST");
  number("--jobs", options.jobs, "Compiles at a time (default: all cores)", 1, 1024);
  duration(
      "--watchdog", [&](double seconds) { options.watchdog_seconds = seconds; },
      "A kernel that runs longer hangs (default: 1s)");
  duration(
      "--compile-limit", [&](double seconds) { options.compile_seconds = seconds; },
      fmt::format("A compile that takes more CPU time hangs (default: {}s)", options.compile_seconds));
  text("--host-compiler", options.host_compiler, "With --target host: test this C++ compiler at each level", "PATH");
  flag("--allow-mps", options.allow_mps,
       "Use a GPU that is shared through MPS, though a fault there can end other jobs");
}

void Arguments::programs(ProgramChoice& choice, const std::string& usual) {
  text("--language", choice.language, fmt::format("What to generate: cuda, ptx or all (default: {})", usual), "NAME");
  text("--profile", choice.profile, "Named profiles, which take turns, or a TOML file of weights", "NAME[,NAME]|FILE");
}

std::vector<ProfileMix> ProgramChoice::mixes(LabOptions& lab, const std::string& usual) const {
  const std::string implied = language_implied(lab);
  std::vector<ProfileMix> chosen = choose_mixes(language, profile, implied.empty() ? usual : implied);
  if (chosen.size() == 1) restrict_to(chosen[0].language().source, lab);
  return chosen;
}

void Arguments::json(bool& value) { flag("--json", value, "Print the result as one JSON object"); }

void Arguments::rest(std::vector<std::string>& words) { rests_[app_.get_name()] = &words; }

void Arguments::on_run(std::function<int()> action) {
  app_.callback([&chosen = action_, action = std::move(action)] { chosen = action; });
}

int parse_and_run(int argc, const char* const* argv, const std::function<void(Arguments&)>& declare) {
  CLI::App app("warpsmith finds bugs in CUDA compilers, and reduces each to a report that a vendor can act on.",
               "warpsmith");
  app.set_version_flag("--version", "warpsmith " WARPSMITH_VERSION);
  app.get_formatter()->enable_footer_formatting(false);
  std::function<int()> action;
  Arguments::Rests rests;
  Arguments top(app, action, rests);
  declare(top);
  // CLI11 would add them to the list before `--`.
  if (const auto rest = argc > 1 ? rests.find(argv[1]) : rests.end(); rest != rests.end()) {
    const char* const* mark = std::find(argv, argv + argc, std::string_view("--"));
    rest->second->assign(std::min(mark + 1, argv + argc), argv + argc);
    argc = static_cast<int>(mark - argv);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw UsageError(explain(app, error));
  }
  return action();
}

}  // namespace warpsmith::cli
