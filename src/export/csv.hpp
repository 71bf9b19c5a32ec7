#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "export/lines/line_printer.hpp"
#include "mavloom/export/batching.hpp"
#include "mavloom/export/callbacks.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/selection.hpp"

namespace mavloom::exports {

/// The columns of a CSV of records. With types of several names, each has its own: "ATT.Roll".
class CsvLayout {
 public:
  /// The types must outlive this.
  CsvLayout(const std::vector<const log::RecordType*>& types, bool names_files,
            bool has_session_times);

  std::string header() const;

  /// It is empty if the layout has no columns for the type. A line's `stamp` must be set if, and
  /// only if, the layout has session times.
  std::optional<LinePrinter> printer_for(const log::RecordType& type, std::string_view file) const;

 private:
  bool names_files_;
  bool has_session_times_;
  bool names_types_ = false;
  bool names_sources_ = false;
  std::vector<std::string> columns_;
  // Each type's values, by their column.
  std::map<const log::RecordType*, std::map<std::size_t, log::Element>> cells_;
};

/// Reads the log for the types that have a selected record, in the order of their first. The result
/// is empty if the pass was stopped. A change of the log is left to the next pass, which fails too.
std::optional<std::vector<const log::RecordType*>> selected_types(const log::Reader& reader,
                                                                  log::Selector& selector,
                                                                  const ShouldStop& should_stop,
                                                                  const Batching& batching);

}  // namespace mavloom::exports
