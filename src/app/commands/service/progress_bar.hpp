#pragma once

#include <optional>
#include <string>

#include "mavloom/base/time.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::app {

/// One line on standard error, if that is a terminal and the job takes a while. It is wiped at
/// the end.
class ProgressBar {
 public:
  enum class Unit { items, bytes };

  explicit ProgressBar(std::string label, Unit unit = Unit::items);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(service::Progress progress, Instant now);

 private:
  std::string amount(double count) const;

  std::string label_;
  Unit unit_;
  bool is_on_terminal_;
  bool is_drawn_ = false;
  std::optional<Instant> start_;
  std::uint64_t done_at_start_ = 0;
  Instant next_drawing_{};
};

/// As `ProgressBar`, for a job whose progress is told in words.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  void show(const std::string& words, Instant now);
  void clear();

 private:
  bool is_drawn_ = false;
  Instant next_drawing_{};
};

/// The bar of a job with several steps. Each step has a bar of its own.
class StepProgress {
 public:
  void show(const std::string& label, ProgressBar::Unit unit, service::Progress progress,
            Instant now);

  /// Wipes the bar. Call this before writing anything else to the terminal.
  void clear() { bar_.reset(); }

 private:
  std::string label_;
  std::optional<ProgressBar> bar_;
};

}  // namespace mavloom::app
