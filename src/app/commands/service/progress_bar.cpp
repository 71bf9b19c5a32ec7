#include "app/commands/service/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/cli/console.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/terminal.hpp"

namespace mavloom::app {
namespace {

constexpr std::string_view wipe_line = "\r\x1b[K";

constexpr Duration drawing_period = std::chrono::milliseconds(200);

// The line must not wrap, or the next one could not be drawn over it.
std::string cut_to_terminal(std::string line) {
  constexpr std::size_t usual_columns = 80;
  const std::size_t columns =
      os::terminal_columns(os::StandardStream::error).value_or(usual_columns);
  std::size_t end = 0;
  while (end < line.size() && end + 1 < columns) {
    end += std::max<std::size_t>(base::utf8_length(std::string_view(line).substr(end)), 1);
  }
  line.resize(end);
  return line;
}

}  // namespace

ProgressBar::ProgressBar(std::string label, Unit unit)
    : label_(std::move(label)),
      unit_(unit),
      is_on_terminal_(os::is_terminal(os::StandardStream::error)) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) write_to_standard_error(wipe_line);
}

void ProgressBar::show(service::Progress progress, Instant now) {
  constexpr std::size_t width = 20;
  if (!start_ || progress.done < done_at_start_) {
    start_ = now;
    done_at_start_ = progress.done;
    next_drawing_ = now + drawing_period;
  }
  if (!is_on_terminal_ || now < next_drawing_) return;
  next_drawing_ = now + drawing_period;

  const auto done = static_cast<double>(progress.done);
  const auto total = static_cast<double>(progress.total);
  const double rate = (done - static_cast<double>(done_at_start_)) / to_seconds(now - *start_);
  std::string line = amount(done);
  if (progress.total > 0 && done <= total) {
    const std::string filled(static_cast<std::size_t>(done / total * width), '#');
    line = fmt::format("[{:<{}}] {} of {}", filled, width, line, amount(total));
    if (rate > 0) line += fmt::format(", {:.0f} s left", (total - done) / rate);
  }
  if (unit_ == Unit::bytes) line += ", " + amount(rate) + "/s";
  write_to_standard_error(std::string(wipe_line) +
                          cut_to_terminal(line + "  " + base::printable(label_)));
  is_drawn_ = true;
}

std::string ProgressBar::amount(double count) const {
  if (unit_ == Unit::items) return fmt::format("{:.0f}", count);
  return count < 1e6 ? fmt::format("{:.1f} kB", count / 1e3)
                     : fmt::format("{:.2f} MB", count / 1e6);
}

void StatusLine::show(const std::string& words, Instant now) {
  if (now < next_drawing_ || !os::is_terminal(os::StandardStream::error)) return;
  next_drawing_ = now + drawing_period;
  write_to_standard_error(std::string(wipe_line) + cut_to_terminal(base::printable(words)));
  is_drawn_ = true;
}

void StatusLine::clear() {
  if (std::exchange(is_drawn_, false)) write_to_standard_error(wipe_line);
}

void StepProgress::show(const std::string& label, ProgressBar::Unit unit,
                        service::Progress progress, Instant now) {
  if (!bar_ || label != label_) bar_.emplace(label, unit);
  label_ = label;
  bar_->show(progress, now);
}

}  // namespace mavloom::app
