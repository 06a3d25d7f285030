#include "harness/bugs/stored_json.hpp"

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

using Json = nlohmann::json;

/// The library would convert -1 or 1e30 to a count without a word.
void check_numbers(const Json& json, const std::string& key) {
  if (json.is_number() && !json.is_number_unsigned() && key != "error" && !key.ends_with("seconds"))
    throw UsageError(fmt::format("{:?} is no whole number from 0 on", key.substr(0, 40)));
  if (!json.is_structured()) return;
  for (auto part = json.begin(); part != json.end(); ++part) check_numbers(*part, json.is_object() ? part.key() : key);
}

bool is_name(std::string_view text, std::string_view also, size_t limit) {
  return !text.empty() && text.size() < limit && text[0] != '.' &&
         std::ranges::all_of(
             text, [&](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(also, {&c, 1}); });
}

}  // namespace

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json read_json(const fs::path& path) {
  constexpr int kMaxDepth = 16;
  const std::string text = read_file(path);
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    const char c = text[at];
    quoted = quoted != (c == '"');
    if (!quoted) depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    if (depth > kMaxDepth) throw UsageError(fmt::format("its JSON is nested more than {} deep", kMaxDepth));
  }
  Json json = Json::parse(text);
  check_numbers(json, "");
  return json;
}

std::string name_from(const Json& json, std::string_view also, size_t limit) {
  auto name = json.get<std::string>();
  if (!is_name(name, also, limit)) throw UsageError(fmt::format("{:?} is no name", name.substr(0, 40)));
  return name;
}

}  // namespace warpsmith
