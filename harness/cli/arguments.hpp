// How a command declares its arguments. CLI11 does the parsing, and stays in one file since it is slow to compile.
#pragma once

#include <map>

#include "harness/lab/lab.hpp"
#include "harness/languages/profiles.hpp"

namespace CLI {
class App;
}

namespace warpsmith::cli {

struct ProgramChoice {
  std::string language;
  std::string profile = kMixedProfile;

  /// As choose_mixes. If only one language is chosen, that becomes the lab's.
  std::vector<ProfileMix> mixes(LabOptions& lab, const std::string& usual = kDefaultLanguage) const;
};

/// A name without dashes is a positional argument, and is required unless it is a list.
class Arguments {
 public:
  /// By the name of a command: where its words after `--` go.
  using Rests = std::map<std::string, std::vector<std::string>*>;

  explicit Arguments(CLI::App& app, std::function<int()>& action, Rests& rests)
      : app_(app), action_(action), rests_(rests) {}

  Arguments command(const std::string& name, const std::string& description, const std::string& examples = "");

  void text(const std::string& name, std::string& value, const std::string& help, const std::string& label = "TEXT");
  void required(const std::string& name, std::string& value, const std::string& help, const std::string& label);
  void texts(const std::string& name, std::vector<std::string>& values, const std::string& help,
             const std::string& label);
  void choice(const std::string& name, std::string& value, const std::string& help,
              std::span<const std::string_view> choices);
  void flag(const std::string& name, bool& value, const std::string& help);
  /// Decimal, from `least` to `most`.
  void number(const std::string& name, const std::function<void(u64)>& set, const std::string& help, u64 least,
              u64 most);
  void duration(const std::string& name, const std::function<void(double)>& set, const std::string& help);

  template <class T>
  void number(const std::string& name, T& value, const std::string& help, u64 least, u64 most)
    requires(!std::invocable<T&, u64>)
  {
    number(name, [&value](u64 given) { value = static_cast<T>(given); }, help, least, most);
  }

  /// --target, --toolkit, --arch, --levels, --jobs and the limits.
  void lab(LabOptions& options);
  /// --language and --profile.
  void programs(ProgramChoice& choice, const std::string& usual = "cuda");
  void json(bool& value);
  /// Takes all words after `--` as they are. Only for a command at the top.
  void rest(std::vector<std::string>& words);

  /// What to do if this command is the one given. It returns the exit status.
  void on_run(std::function<int()> action);

  /// For what reads the declarations back.
  CLI::App& app() { return app_; }

 private:
  CLI::App& app_;
  std::function<int()>& action_;
  Rests& rests_;
};

inline constexpr u64 kMaxSeed = u64{1} << 62;
inline constexpr u64 kMaxCount = u64{1} << 60;

/// Parses the command line and runs the command. Throws what the command throws.
int parse_and_run(int argc, const char* const* argv, const std::function<void(Arguments&)>& declare);

}  // namespace warpsmith::cli
