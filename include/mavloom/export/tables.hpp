#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/export/batching.hpp"
#include "mavloom/export/callbacks.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/selection.hpp"

// A log as one CSV table for each type of record. table_folder.hpp writes the tables as files.

namespace mavloom::exports {

struct PlannedTable {
  /// Such as "ATT.csv". It holds only letters, digits, `_` and `-` before its ending, and differs
  /// from the plan's other names by more than case.
  std::string file_name;
  /// More than one only if the log defines the type's name twice.
  std::vector<const log::RecordType*> types;
};

/// The tables that a selection gives. It keeps its log alive.
struct TablePlan {
  log::Reader reader;
  log::Selection selection;
  std::vector<PlannedTable> tables;  ///< By the name of the type. Empty if nothing is selected.
  log::Unmatched unmatched;
  /// Set this before writing to add the columns of `RecordOptions::adds_session_times`.
  bool adds_session_times = false;
  Batching batching{};
};

/// Reads the log once. It fails if it is stopped, or as `Selector::status` does.
Result<TablePlan> plan_tables(const log::Reader& reader, const log::Selection& selection = {},
                              const ShouldStop& should_stop = {}, const Batching& batching = {});

/// Takes the next block of one of the plan's tables. The blocks of different tables are mixed.
using TableSink = std::function<Result<>(const PlannedTable& table, std::string_view text)>;

/// Writes all tables in one pass, and holds up to 8 MiB of text besides its batches. It fails if
/// the sink does, if it is stopped, or if the log changes: the tables are then incomplete.
[[nodiscard]] Result<> write_tables(const TablePlan& plan, const TableSink& sink,
                                    const ShouldStop& should_stop = {},
                                    const DamageHandler& on_damage = {});

}  // namespace mavloom::exports
