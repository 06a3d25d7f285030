#include "harness/cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/cli/commands.hpp"
#include "harness/support/duration.hpp"

namespace warpsmith::cli {
namespace {

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0 && environment("TERM") != "dumb"; }

/// Of testing, by whichever limit comes first. Nothing if there is none, or no pace yet.
std::optional<double> seconds_left(const CampaignOptions& limits, const Progress& p) {
  if (p.finishing) return 0;
  std::optional<double> left;
  if (limits.seconds) left = std::max(*limits.seconds - p.seconds, 0.0);
  if (limits.count && p.programs_per_second > 0) {
    const double by_count =
        static_cast<double>(*limits.count - std::min(*limits.count, p.totals.programs)) / p.programs_per_second;
    left = std::min(left.value_or(by_count), by_count);
  }
  return left;
}

std::string progress_bar(double share, size_t width) {
  const size_t full = std::min(static_cast<size_t>(share * static_cast<double>(width)), width);
  return fmt::format("[{:#<{}}{:-<{}}] {:3.0f}%", "", full, "", width - full, std::floor(100 * share));
}

/// The most wanted first, since a narrow terminal drops the last ones.
std::vector<std::string> progress_parts(const CampaignOptions& limits, const Progress& p) {
  const std::optional<double> left = seconds_left(limits, p);
  std::vector<std::string> parts{p.finishing ? "finishing"
                                             : (left ? format_duration(*left) + " left" : format_duration(p.seconds))};
  if (p.replayed < p.known) parts.push_back(fmt::format("replayed {} of {} known", p.replayed, p.known));
  parts.insert(parts.end(), {counted(p.new_bugs, "new bug"),
                             fmt::format("{}, {:.1f}/s", counted(p.totals.programs, "program"), p.programs_per_second),
                             fmt::format("{} in triage", p.waiting), counted(p.totals.failures, "failure"),
                             counted(p.totals.features, "feature")});
  return parts;
}

}  // namespace

std::string paint(std::string_view text, Colour colour, std::FILE* stream) {
  if (text.empty() || colour == Colour::None || !is_terminal(stream) || !environment("NO_COLOR").empty())
    return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text);
}

ProgressLine::ProgressLine(const CampaignOptions& limits)
    : limits_(limits), terminal_(is_terminal(stderr)), next_(terminal_ ? 0 : 10) {}

void ProgressLine::erase() const {
  if (terminal_) std::fputs("\r\033[K", stderr);
}

void ProgressLine::announce(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  erase();
  say(line);
}

void ProgressLine::show(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  if (progress.seconds < next_) return;
  next_ = progress.seconds + (terminal_ ? 0.25 : std::clamp(progress.seconds / 10, 10.0, 300.0));
  const std::vector<std::string> parts = progress_parts(limits_, progress);
  const std::optional<double> left = seconds_left(limits_, progress);
  if (!terminal_)
    return say(fmt::format("{}{}", left ? format_duration(progress.seconds) + "  " : "", fmt::join(parts, "  ")));

  winsize size{};
  ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const size_t columns = size.ws_col > 1 ? size.ws_col - 1U : 79;
  const std::string bar =
      left && columns >= 40
          ? progress_bar(progress.seconds / std::max(progress.seconds + *left, 1e-9), columns / 6) + "  "
          : "";
  std::string text = parts[0].substr(0, columns);
  for (size_t i = 1; i < parts.size() && bar.size() + text.size() + 2 + parts[i].size() <= columns; ++i)
    text += "  " + parts[i];
  erase();
  std::fputs((paint(bar, progress.new_bugs == 0 ? Colour::Green : Colour::Red, stderr) + text).c_str(), stderr);
}

}  // namespace warpsmith::cli
