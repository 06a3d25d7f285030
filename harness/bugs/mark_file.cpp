#include "harness/bugs/mark_file.hpp"

#include "generator/core/text.hpp"
#include "harness/bugs/stored_json.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {

void check_mark(const Mark& mark) {
  using enum Mark::As;
  constexpr size_t kLongestText = 4096;
  const bool is_address = mark.url.starts_with("https://") || mark.url.starts_with("http://");
  if (!mark.url.empty() && (!is_address || contains(mark.url, " ") || one_line(mark.url, kLongestText) != mark.url))
    throw UsageError(
        fmt::format("--url takes an address that starts with https:// or http://, not {:?}", mark.url.substr(0, 100)));
  if (mark.note.size() > kLongestText)
    throw UsageError(fmt::format("--note is over the limit of {} bytes", kLongestText));
  if (mark.as == Duplicate && mark.of.empty() && mark.url.empty())
    throw UsageError("a duplicate needs --of with the other bug's id, or --url with its report");
  if (mark.of.empty()) return;
  if (mark.as != Duplicate && mark.as != Distinct) throw UsageError("--of goes only with duplicate and distinct");
  name_from(mark.of, "_-.");
}

Mark read_mark(const fs::path& folder) {
  const fs::path path = folder / kMarkFile;
  if (!fs::exists(path)) return {};
  try {
    const nlohmann::json json = read_json(path);
    if (const unsigned format = json.at("format"); format != kMarkFormat)
      throw UsageError(
          fmt::format("this warpsmith reads mark format {}, not {}; use a newer one", kMarkFormat, format));
    const auto as = find_named<Mark::As>(kMarkNames, json.at("as").get<std::string>());
    if (!as) throw UsageError("its verdict is unknown");
    Mark mark{*as, json.value("url", ""), json.value("of", ""), json.value("note", ""),
              std::max(json.value("time", u64{1}), u64{1})};
    check_mark(mark);
    return mark;
  } catch (const std::exception& error) {
    throw UsageError(
        fmt::format("{} cannot be read, so mend or delete it: {}", path.string(), printable(error.what())));
  }
}

std::string mark_file_text(const Mark& mark) {
  return dump({{"format", kMarkFormat},
               {"as", kMarkNames.at(static_cast<size_t>(mark.as))},
               {"url", mark.url},
               {"of", mark.of},
               {"note", mark.note},
               {"time", mark.time}});
}

std::string text_of(const Mark& mark) {
  if (mark.as == Mark::As::Unmarked) return "";
  std::string text = replace_all(std::string(kMarkNames.at(static_cast<size_t>(mark.as))), "-", " ");
  if (!mark.of.empty()) text += (mark.as == Mark::As::Duplicate ? " of " : " from ") + mark.of;
  return mark.url.empty() ? text : text + ": " + mark.url;
}

}  // namespace warpsmith
