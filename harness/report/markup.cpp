#include "harness/report/markup.hpp"

#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/support/unicode.hpp"
#include "harness/templates/templates.hpp"

namespace warpsmith {

namespace {

/// With all that could be markup written as % and two digits.
std::string safe_address(std::string_view address) {
  std::string escaped;
  for (const char c : address) {
    const bool plain = std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(":/.-_?=#%&", {&c, 1});
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return escaped;
}

std::string escape(Tracker tracker, std::string_view text) {
  std::string out;
  for (char c : clean_text(replace_all(std::string(text), "\r", " "))) {
    const std::string_view one(&c, 1);
    if (c == '\n') {
      out += ' ';
    } else if (tracker == Tracker::GitHub && contains("\\`*_[]<>|~&#@!$", one)) {
      // A backslash does not keep GitHub from turning @name and #1 into links. A character with no width does.
      out += c == '@' || c == '#' ? fmt::format("\\{}&#8203;", c) : fmt::format("\\{}", c);
    } else if (tracker == Tracker::Jira && contains("\\{}[]|*_^~+!?#&<", one)) {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  return out;
}

/// Sets what stands between backquotes as code.
std::string prose(Tracker tracker, std::string_view text) {
  std::string out;
  bool code = false;
  for (const std::string& part : split(text, '`')) {
    if (!code || part.empty()) {
      out += escape(tracker, part);
    } else {
      out += tracker == Tracker::Jira ? "{{" + escape(tracker, part) + "}}" : "`" + one_line(part, SIZE_MAX) + "`";
    }
    code = !code;
  }
  return out;
}

/// A bar ends a cell even inside code.
std::string cell(std::string_view text) {
  return replace_all(replace_all(prose(Tracker::GitHub, text), "\\|", "|"), "|", "\\|");
}

std::string block(Tracker tracker, std::string_view text, std::string_view language) {
  const std::string body = clean_text(text.substr(0, text.find_last_not_of('\n') + 1));
  if (tracker == Tracker::Nvidia) return "    " + replace_all(body, "\n", "\n    ");
  // Jira has no way to quote the end of a block inside one.
  if (tracker == Tracker::Jira) return "{noformat}\n" + replace_all(body, "{noformat", "{ noformat") + "\n{noformat}";
  std::string fence = "```";
  while (contains(body, fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}", fence, language, body);
}

std::string table(Tracker tracker, const TextRow& header, const Json& rows) {
  size_t widest = header.name.size();
  for (const Json& row : rows) widest = std::max(widest, row.at(0).get<std::string>().size());
  auto line = [&](const TextRow& row, std::string_view bar) {
    const std::string name = escape(tracker, row.name);
    const std::string text = escape(tracker, row.text);
    return tracker == Tracker::Nvidia ? fmt::format("    {:{}}  {}", name, widest, text)
                                      : fmt::format("{0} {1} {0} {2} {0}", bar, name, text);
  };
  std::string out = line(header, tracker == Tracker::Jira ? "||" : "|");
  if (tracker == Tracker::GitHub) out += "\n|---|---|";
  for (const Json& row : rows) out += "\n" + line({row.at(0), row.at(1)}, "|");
  return out;
}

Templates::Functions functions_for(Tracker t, size_t longest) {
  using Arguments = Templates::Arguments;
  const auto which = static_cast<size_t>(t);
  auto arg = [](const Arguments& a, size_t i) { return a.at(i)->get<std::string>(); };
  Templates::Functions all{
      {"title",
       [=](const Arguments& a) { return std::array{"# ", "Summary: ", "h1. "}.at(which) + prose(t, arg(a, 0)); }},
      {"heading",
       [=](const Arguments& a) {
         return std::array{"## ", "", "h2. "}.at(which) + escape(t, arg(a, 0)) + (t == Tracker::Nvidia ? ":" : "");
       }},
      {"text", [=](const Arguments& a) { return escape(t, arg(a, 0)); }},
      {"prose", [=](const Arguments& a) { return prose(t, arg(a, 0)); }},
      {"code", [=](const Arguments& a) { return prose(t, "`" + replace_all(arg(a, 0), "`", "'") + "`"); }},
      {"item", [=](const Arguments& a) { return (t == Tracker::Jira ? "* " : "- ") + prose(t, arg(a, 0)); }},
      {"address", [=](const Arguments& a) { return safe_address(arg(a, 0)); }},
      {"block", [=](const Arguments& a) { return block(t, arg(a, 0), arg(a, 1)); }},
      {"table", [=](const Arguments& a) { return table(t, {arg(a, 0), arg(a, 1)}, *a.at(2)); }},
      {"cell", [=](const Arguments& a) { return cell(arg(a, 0)); }},
      {"link", [=](const Arguments& a) { return fmt::format("[{}]({})", cell(arg(a, 0)), safe_address(arg(a, 1))); }}};
  for (auto& [name, function] : all) {
    function = [longest, whole = function](const Arguments& a) {
      std::string part = whole(a);
      return part.size() <= longest
                 ? part
                 : "A part is left out here, since it is too long. The attached archive has all the data.";
    };
  }
  return all;
}

}  // namespace

std::string fill_markup(const std::string& file, const Json& data, Tracker tracker, size_t most) {
  constexpr size_t kShortPart = 100;
  static const Templates github("report", functions_for(Tracker::GitHub, SIZE_MAX));
  std::string text =
      (tracker == Tracker::GitHub ? github : Templates("report", functions_for(tracker, SIZE_MAX))).fill(file, data);
  for (size_t longest = most; text.size() > most && longest > kShortPart; longest /= 2)
    text = Templates("report", functions_for(tracker, longest)).fill(file, data);
  return text;
}

}  // namespace warpsmith
