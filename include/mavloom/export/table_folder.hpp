#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/export/callbacks.hpp"
#include "mavloom/export/tables.hpp"

namespace mavloom::exports {

struct TableFolderOptions {
  /// Lets a table replace a file that no export wrote. The log itself is never replaced.
  bool overwrite = false;
  /// Is appended to the error that refuses such a file, to say how your user can allow it.
  std::string overwrite_hint{};
  /// With more tables than this, the log is read once for each group of this many.
  std::size_t max_open_files = 128;

  ShouldStop should_stop{};
  /// Is told of all damage before any table gets its name.
  DamageHandler on_damage{};
  /// Is told the new path of each older table that was kept, even if the export then fails.
  std::function<void(const std::string& path)> on_table_kept{};
};

/// Writes each table of the plan as a file in `folder`, which is made if it is missing.
///
///     const auto plan = exports::plan_tables(reader, {.types = {"ATT", "GPS*"}});
///     const auto written = plan.and_then(
///         [](const auto& tables) { return exports::write_table_folder(tables, "flight"); });
///
/// The tables replace the whole of an earlier export in that folder, and other files stay. An older
/// table that may have been edited is kept as NAME.csv.old1. No table gets its name until all are
/// written, so a full disk, a stop or a change of the log leaves the folder as it was. It also
/// fails for a plan without tables, and while another export writes to the folder.
[[nodiscard]] Result<> write_table_folder(const TablePlan& plan, const std::string& folder,
                                          const TableFolderOptions& options = {});

}  // namespace mavloom::exports
