#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/input/board_ids.hpp"
#include "analysis/input/frame_counts.hpp"
#include "analysis/math/series.hpp"
#include "mavloom/analysis/analyze.hpp"
#include "mavloom/log/compact_table.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/gatherers.hpp"
#include "mavloom/log/sessions.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::analysis {

/// All that the analysis takes from one log.
struct LogContent {
  log::Reader reader;
  std::size_t index = 0;  ///< This is its place in `Report::files`.
  std::string name;
  unsigned threads = 1;  ///< This many may work on it at once.
  os::PendingText sha256;
  bool is_cut_short = false;
  log::Summary summary;
  std::vector<log::LoggedParameter> parameters;
  std::vector<log::Text> texts;
  std::vector<log::LoggedEvent> events;
  FrameCounts frame_counts;
  std::vector<LoggedBoardId> board_ids;
  std::vector<log::BootSession> sessions;
  /// The key is the type's base name.
  std::multimap<std::string, log::CompactTable, std::less<>> tables;

  static Result<LogContent> read(const Input& input, std::size_t index, bool use_threads);

  /// Call this after freeing tables, whose holes in the heap are too small for long signals.
  void return_freed_memory() const;

  bool is_tlog() const { return log::is_telemetry(reader.format()); }
  bool is_text() const { return reader.format() == log::Format::dataflash_text; }
  bool is_ulog() const { return reader.format() == log::Format::ulog; }
};

}  // namespace mavloom::analysis
