#include "harness/campaign/profile_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
// A profile nests nothing but its two tables.
#define TOML_MAX_NESTED_VALUES 8
// The library asserts on some mistyped keys, just before the code that would report them.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "generator/program/validate.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

constexpr double kMaxWeight = 100;
constexpr u32 kMaxStatements = 200;
constexpr size_t kMaxProfileBytes = size_t{64} << 10;
/// Each dot of a key nests a table, and the TOML library recurses through them with no limit of its own.
constexpr std::ptrdiff_t kMaxDots = 200;

class ProfileReader {
 public:
  explicit ProfileReader(const std::string& origin) : origin_(origin) {}

  [[nodiscard]] Profile read(const toml::table& top) const {
    if (top.empty()) throw UsageError(origin_ + " sets nothing; docs/grammar.md shows what a profile holds");
    Profile profile;
    if (const toml::node* base = top.get("base")) {
      const Profile* named = find_profile(base->value_or(std::string()));
      if (named == nullptr) fail(*base, "base must be one of these, in quotes: " + profile_names());
      profile = *named;
    }
    for (const auto& [key, node] : top) {
      if (key == "statements") {
        profile.statements = count(node, key, kMaxStatements);
      } else if (key == "input-sets") {
        profile.input_sets = count(node, key, kMaxInputSets);
      } else if (key == "features" || key == "operations") {
        if (!node.is_table())
          fail(node, fmt::format("{0} must be a table: write [{0}] on a line of its own", key.str()));
        for (const auto& [name, value] : *node.as_table()) weigh(profile, key == "features", name.str(), value);
      } else if (key != "base") {
        fail(node,
             fmt::format("there is no key {:?}; the keys are base, statements, input-sets, [features] and [operations]",
                         key.str()));
      }
    }
    return profile;
  }

 private:
  [[noreturn]] void fail(const toml::node& at, const std::string& why) const {
    throw UsageError(fmt::format("{}, line {}: {}", origin_, at.source().begin.line, why));
  }

  [[nodiscard]] u32 count(const toml::node& node, std::string_view key, u32 most) const {
    const i64 value = node.value_exact<i64>().value_or(0);
    if (value < 1 || value > most) fail(node, fmt::format("{} must be a whole number from 1 to {}", key, most));
    return static_cast<u32>(value);
  }

  void weigh(Profile& profile, bool is_feature, std::string_view name, const toml::node& node) const {
    const auto feature = find_named<Feature>(kFeatureNames, name);
    if (is_feature && !feature)
      fail(node, fmt::format("there is no feature {:?}; the features are {}", name, fmt::join(kFeatureNames, ", ")));
    if (!is_feature &&
        std::ranges::none_of(operations(), [&](const Operation& op) { return op.name == name || op.family == name; })) {
      fail(node, fmt::format("there is no operation or family {:?}; `warpsmith generate --list` names them", name));
    }
    const double value = node.is_number() ? node.value_or(-1.0) : -1;
    if (!(value >= 0 && value <= kMaxWeight))
      fail(node, fmt::format("the weight of {} must be a number from 0 to {}", name, kMaxWeight));
    const auto weight = static_cast<u32>(std::ceil(value * kUsualWeight));
    (is_feature ? profile.weight(feature.value_or(Feature{})) : profile.operations[std::string(name)]) = weight;
  }

  const std::string& origin_;
};

}  // namespace

std::string profile_names() {
  std::string names;
  for (const Profile& profile : named_profiles()) names += (names.empty() ? "" : ", ") + profile.name;
  return names;
}

Profile parse_profile(std::string_view toml, const std::string& origin) {
  if (toml.size() > kMaxProfileBytes)
    throw UsageError(fmt::format("{} is over the limit of {} KiB", origin, kMaxProfileBytes >> 10));
  size_t number = 0;
  for (const std::string& line : split(toml, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') > kMaxDots)
      throw UsageError(fmt::format("{}, line {}: it is over the limit of {} dots a line", origin, number, kMaxDots));
  }
  // Only comments have a use for more than ASCII, and some letters elsewhere are undefined behaviour in the library.
  std::string ascii(toml.substr(toml.starts_with("\xef\xbb\xbf") ? 3 : 0));
  std::ranges::replace_if(ascii, [](char c) { return static_cast<unsigned char>(c) > 0x7f; }, '?');
  try {
    return ProfileReader(origin).read(toml::parse(ascii));
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}, line {}: {}", origin, error.source().begin.line, error.description()));
  }
}

}  // namespace warpsmith
