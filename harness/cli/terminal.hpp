// Colour and a progress bar, where the output is a terminal.
#pragma once

#include <cstdio>

#include "harness/campaign/campaign.hpp"

namespace warpsmith::cli {

/// The numbers are those of the terminal's escape codes.
enum class Colour : u8 { None = 0, Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33 };

/// The text as it is, unless the stream is a terminal and NO_COLOR is empty.
std::string paint(std::string_view text, Colour colour, std::FILE* stream = stdout);

/// On a terminal, one line that is redrawn. In a log, a plain line now and then.
class ProgressLine {
 public:
  explicit ProgressLine(const CampaignOptions& limits);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void announce(const std::string& line);
  void show(const Progress& progress);

 private:
  void erase() const;

  const CampaignOptions& limits_;
  bool terminal_;
  double next_;
  std::mutex mutex_;
};

}  // namespace warpsmith::cli
