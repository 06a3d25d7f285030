#include "harness/languages/profile_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "generator/core/text.hpp"
#include "generator/cuda/program/validate.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/toml.hpp"

namespace warpsmith {
namespace {

constexpr double kMaxWeight = 100;
constexpr u32 kMaxStatements = 200;

class ProfileReader {
 public:
  explicit ProfileReader(const std::string& origin) : origin_(origin) {}

  [[nodiscard]] Profile read(const toml::table& top) const {
    if (top.empty()) throw UsageError(origin_ + " sets nothing; docs/grammar.md shows what a profile holds");
    Profile profile;
    if (const toml::node* base = top.get("base")) {
      const Profile* named = find_profile(base->value_or(std::string()));
      if (named == nullptr)
        fail(*base, "base must be one of these, in quotes: " + profile_names(find_language(kDefaultLanguage)));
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

Profile parse_profile(std::string_view toml, const std::string& origin) {
  return ProfileReader(origin).read(parse_toml(toml, origin));
}

}  // namespace warpsmith
