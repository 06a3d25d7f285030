// Writes a document for one of the bug trackers. Text that is given stays text: it never becomes markup.
#pragma once

#include <array>

#include "generator/program/scalar.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {

enum class Tracker : u8 { GitHub, Nvidia, Jira };
inline constexpr std::array<std::string_view, 3> kTrackerNames{"github", "nvidia", "jira"};

/// An address with all that could be markup written as % and two digits.
std::string safe_address(std::string_view address);

/// Markdown for GitHub, plain text for NVIDIA's form, wiki markup for Jira.
class Markup {
 public:
  explicit Markup(Tracker tracker) : tracker_(tracker) {}

  void heading(std::string_view text);
  void link(std::string_view text, std::string_view address);
  /// In these three, what stands between backquotes is set as code.
  void title(std::string_view text);
  void paragraph(std::string_view text);
  void list(std::span<const std::string> items);
  void code(std::string_view text, std::string_view language);
  void table(const TextRow& header, std::span<const TextRow> rows);

  [[nodiscard]] const std::string& text() const { return out_; }
  /// With whole blocks left out, the longest first, and a word in the place of each.
  [[nodiscard]] std::string text_within(size_t most) const;
  /// For a caller that lays text out by itself.
  [[nodiscard]] std::string with_code(std::string_view text) const;

 private:
  [[nodiscard]] std::string escape(std::string_view text) const;

  Tracker tracker_;
  std::string out_;
  std::vector<size_t> starts_{0};  ///< Of the blocks in `out_`.
};

}  // namespace warpsmith
