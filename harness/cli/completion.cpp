// warpsmith completion
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "generator/core/text.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/cli/commands.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/languages/profiles.hpp"

namespace warpsmith::cli {
namespace {

// Each script gives `warpsmith complete` the words after the program's name, one a line, with the unfinished one last.
// The answer's first line is "files", "folders" or "words". Each other line is a word, a tab and what the word means.

constexpr const char* kBash = R"sh(_warpsmith() {
  local line word=${2-} words=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
  # bash makes a word of the = in --option=value.
  if [[ ${#words[@]} -gt 0 && ${words[-1]} == = ]]; then unset 'words[-1]'; fi
  COMPREPLY=()
  {
    read -r line
    case $line in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    esac
    while IFS= read -r line; do COMPREPLY+=("${line%%$'\t'*}"); done
  } < <(printf '%s\n' "${words[@]}" "$word" | "${1/#\~\//$HOME/}" complete 2>/dev/null)
}
complete -F _warpsmith warpsmith
)sh";

constexpr const char* kZsh = R"sh(#compdef warpsmith
_warpsmith() {
  local -a given=("${(@Q)words[2,CURRENT-1]}") answer found
  if compset -P 1 '--*='; then given+=("${IPREFIX%=}"); fi
  answer=("${(@f)$(printf '%s\n' "${given[@]}" "$PREFIX" | ${~${(Q)words[1]}} complete 2>/dev/null)}")
  found=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
  _describe warpsmith found
  case $answer[1] in
  files) _files ;;
  folders) _files -/ ;;
  esac
  (( compstate[nmatches] ))
}
if [[ $funcstack[1] == _warpsmith ]]; then _warpsmith "$@"; else compdef _warpsmith warpsmith; fi
)sh";

constexpr const char* kFish = R"sh(function __warpsmith_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l word (commandline --current-token --cut-at-cursor)
    set -l option (string match --regex -- '^--[^=]*(?==)' "$word")
    set word (string replace --regex -- '^--[^=]*=' '' "$word")
    set -l program (string replace --regex -- '^~/' $HOME/ $words[1])
    set -l answer (printf '%s\n' $words[2..] $option "$word" | $program complete 2>/dev/null)
    switch "$answer[1]"
        case files
            set -a answer (__fish_complete_path "$word")
        case folders
            set -a answer (__fish_complete_directories "$word")
    end
    string join \n -- "$(printf %s $option=)"$answer[2..]
end
complete --command warpsmith --no-files --arguments '(__warpsmith_complete)'
)sh";

constexpr std::array<std::string_view, 3> kShells{"bash", "zsh", "fish"};

struct Offer {
  const char* paths = "words";
  std::vector<TextRow> words{};  ///< Each with its meaning.
};

/// From the label that --help shows: "{a,b}", "DIR", "NAME|FILE". A positional argument's name is its label.
Offer values_of(const CLI::Option& option, const std::string& typed) {
  const std::string label = option.get_type_name() + (option.nonpositional() ? "" : option.get_name());
  Offer offer;
  if (const size_t open = label.find('{'); open != std::string::npos) {
    for (const std::string& word : split(label.substr(open + 1, label.find('}') - open - 1), ','))
      offer.words.push_back({word, ""});
  } else if (contains(label, "DIR")) {
    offer.paths = "folders";
  } else if (contains(label, "FILE") || contains(label, "PATH") ||
             (!option.nonpositional() && !contains(label, "VERSION"))) {
    offer.paths = "files";
  }
  if (option.check_lname("profile")) {
    offer.words.push_back({kMixedProfile, ""});
    for (const Language* language : languages()) {
      for (const Grammar& profile : language->grammars()) offer.words.push_back({profile.name, ""});
    }
  } else if (option.check_lname("language")) {
    offer.words.push_back({kAllLanguages, ""});
    for (const Language* language : languages()) offer.words.push_back({std::string(language->name), ""});
  } else if (option.check_lname("target")) {
    offer.words.push_back({kAutoTarget, ""});
    for (const TargetKind& target : kTargetKinds) offer.words.push_back({std::string(target.name), ""});
  } else if (option.check_lname("levels")) {
    const std::string earlier = typed.substr(0, typed.rfind(',') + 1);
    for (const Level& level : find_compiler(kDefaultCompiler).levels())
      offer.words.push_back({earlier + level.name, text_of(level)});
  } else if (option.check_lname("compiler")) {
    for (const Compiler* compiler : compilers()) offer.words.push_back({compiler->info().name, ""});
  }
  return offer;
}

Offer offer_after(const CLI::App& top, std::span<const std::string> words, const std::string& typed) {
  const CLI::App* command = &top;
  const CLI::Option* awaiting_value = nullptr;
  size_t positionals = 0;
  for (const std::string& word : words) {
    if (word == "=" || std::exchange(awaiting_value, nullptr) != nullptr) continue;
    if (word.starts_with('-')) {
      const CLI::Option* option = command->get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_max() != 0) awaiting_value = option;
    } else if (const CLI::App* sub = command->get_subcommand_no_throw(word)) {
      command = sub;
    } else {
      ++positionals;
    }
  }
  if (awaiting_value != nullptr) return values_of(*awaiting_value, typed);

  Offer offer;
  if (!typed.starts_with('-')) {
    for (const CLI::App* sub : command->get_subcommands({})) {
      if (!sub->get_group().empty()) offer.words.push_back({sub->get_name(), sub->get_description()});
    }
    if (!offer.words.empty()) return offer;
    for (const CLI::Option* option : command->get_options()) {
      if (!option->nonpositional() && (option->get_items_expected_max() > 1 || positionals-- == 0))
        return values_of(*option, typed);
    }
  }
  for (const CLI::Option* option : command->get_options()) {
    if (option->nonpositional()) offer.words.push_back({option->get_name(), option->get_description()});
  }
  return offer;
}

int complete(const CLI::App& top) {
  std::vector<std::string> words;
  for (std::string word; std::getline(std::cin, word);) words.push_back(word);
  if (words.empty()) words.emplace_back();
  const Offer offer = offer_after(top, std::span(words).first(words.size() - 1), words.back());
  const auto fits = [&](const TextRow& row) { return row.name.starts_with(words.back()); };
  fmt::println("{}", offer.paths);
  for (const TextRow& row : offer.words) {
    if (fits(row)) fmt::println("{}\t{}", row.name, printable(row.text));
  }
  return kExitDone;
}

}  // namespace

void add_completion(Arguments& top) {
  const auto shell = std::make_shared<std::string>();
  Arguments a = top.command("completion", "Print the script that makes a shell complete these commands",
                            "  source <(warpsmith completion bash)\n  warpsmith completion fish | source");
  a.choice("SHELL", *shell, "The shell", kShells);
  a.app().get_option("SHELL")->required();
  a.on_run([shell] {
    std::fputs(*shell == "bash" ? kBash : (*shell == "zsh" ? kZsh : kFish), stdout);
    return kExitDone;
  });

  Arguments hidden = top.command("complete", "Answer a completion script");
  hidden.app().group("");
  hidden.on_run([&app = top.app()] { return complete(app); });
}

}  // namespace warpsmith::cli
