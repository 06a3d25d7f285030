#include "harness/report/markup.hpp"

#include <fmt/format.h>

#include "harness/support/text.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {

std::string safe_address(std::string_view address) {
  std::string escaped;
  for (const char c : address) {
    const bool plain = std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(":/.-_?=#%&", {&c, 1});
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return escaped;
}

std::string Markup::escape(std::string_view text) const {
  std::string out;
  for (char c : clean_text(replace_all(std::string(text), "\r", " "))) {
    const std::string_view one(&c, 1);
    if (c == '\n') {
      out += ' ';
    } else if (tracker_ == Tracker::GitHub && contains("\\`*_[]<>|~&#@!$", one)) {
      // A backslash does not keep GitHub from turning @name and #1 into links. A character with no width does.
      out += c == '@' || c == '#' ? fmt::format("\\{}&#8203;", c) : fmt::format("\\{}", c);
    } else if (tracker_ == Tracker::Jira && contains("\\{}[]|*_^~+!?#&<", one)) {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  return out;
}

std::string Markup::with_code(std::string_view text) const {
  std::string out;
  bool code = false;
  for (const std::string& part : split(text, '`')) {
    if (!code || part.empty()) {
      out += escape(part);
    } else {
      out += tracker_ == Tracker::Jira ? "{{" + escape(part) + "}}" : "`" + one_line(part, SIZE_MAX) + "`";
    }
    code = !code;
  }
  return out;
}

std::string Markup::text_within(size_t most) const {
  constexpr std::string_view kLeftOut =
      "\nA part is left out here, since it is too long. The attached archive has all the data.\n";
  std::vector<std::string_view> blocks;
  blocks.reserve(starts_.size());
  for (size_t i = 0; i < starts_.size(); ++i)
    blocks.push_back(std::string_view(out_).substr(
        starts_[i], (i + 1 < starts_.size() ? starts_[i + 1] : out_.size()) - starts_[i]));
  for (size_t size = out_.size(); size > most;) {
    std::string_view& longest = *std::ranges::max_element(blocks, {}, &std::string_view::size);
    if (longest.size() <= kLeftOut.size()) break;
    size -= std::exchange(longest, kLeftOut).size() - kLeftOut.size();
  }
  return fmt::to_string(fmt::join(blocks, ""));
}

void Markup::title(std::string_view text) {
  constexpr std::array starts{"# ", "Summary: ", "h1. "};
  out_ += starts.at(static_cast<size_t>(tracker_)) + with_code(text) + "\n";
}

void Markup::link(std::string_view text, std::string_view address) {
  starts_.push_back(out_.size());
  out_ += fmt::format("\n{} {}\n", escape(text), safe_address(address));
}

void Markup::heading(std::string_view text) {
  starts_.push_back(out_.size());
  constexpr std::array starts{"## ", "", "h2. "};
  out_ += fmt::format("\n{}{}{}\n", starts.at(static_cast<size_t>(tracker_)), escape(text),
                      tracker_ == Tracker::Nvidia ? ":" : "");
}

void Markup::paragraph(std::string_view text) {
  starts_.push_back(out_.size());
  out_ += "\n" + with_code(text) + "\n";
}

void Markup::list(std::span<const std::string> items) {
  starts_.push_back(out_.size());
  out_ += "\n";
  for (const std::string& item : items) out_ += (tracker_ == Tracker::Jira ? "* " : "- ") + with_code(item) + "\n";
}

void Markup::code(std::string_view text, std::string_view language) {
  starts_.push_back(out_.size());
  const std::string body = clean_text(text.substr(0, text.find_last_not_of('\n') + 1));
  if (tracker_ == Tracker::Nvidia) {
    out_ += "\n    " + replace_all(body, "\n", "\n    ") + "\n";
  } else if (tracker_ == Tracker::Jira) {
    // Jira has no way to quote the end of a block inside one.
    out_ += "\n{noformat}\n" + replace_all(body, "{noformat", "{ noformat") + "\n{noformat}\n";
  } else {
    std::string fence = "```";
    while (contains(body, fence)) fence += '`';
    out_ += fmt::format("\n{0}{1}\n{2}\n{0}\n", fence, language, body);
  }
}

void Markup::table(const TextRow& header, std::span<const TextRow> rows) {
  starts_.push_back(out_.size());
  if (rows.empty()) return;
  size_t widest = header.name.size();
  for (const TextRow& row : rows) widest = std::max(widest, row.name.size());
  auto line = [&](const TextRow& row, std::string_view bar) {
    out_ += tracker_ == Tracker::Nvidia ? fmt::format("    {:{}}  {}\n", escape(row.name), widest, escape(row.text))
                                        : fmt::format("{0} {1} {0} {2} {0}\n", bar, escape(row.name), escape(row.text));
  };
  out_ += "\n";
  line(header, tracker_ == Tracker::Jira ? "||" : "|");
  if (tracker_ == Tracker::GitHub) out_ += "|---|---|\n";
  for (const TextRow& row : rows) line(row, "|");
}

}  // namespace warpsmith
