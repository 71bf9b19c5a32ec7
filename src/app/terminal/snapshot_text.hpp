#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mavloom/monitor/snapshot.hpp"

// A snapshot in words. All of it is safe in a terminal.
namespace mavloom::app {

/// "BATTERY_STATUS[1]".
std::string row_title(const monitor::Row& row);

/// The message table's lines.
class TableText {
 public:
  /// Which of a row's rates is shown: the last few seconds', or the mean since its first frame.
  enum class Rate { recent, mean };

  explicit TableText(const monitor::Snapshot& snapshot, Rate rate = Rate::recent);

  std::string header() const;
  std::string line(const monitor::Row& row) const;

 private:
  Rate rate_;
  std::size_t title_width_ = 16;
};

/// The link's rates, its loss and its radio: a line each, after a line for anything amiss.
std::vector<std::string> panel_lines(const monitor::Snapshot& snapshot);

/// Table and panel, ending in a newline.
std::string snapshot_text(const monitor::Snapshot& snapshot, TableText::Rate rate);

}  // namespace mavloom::app
