#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "export/field_printer.hpp"
#include "export/stop_check.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/selection.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {

/// The columns of a CSV of records. With types of several names, each has its own: "ATT.Roll".
class CsvLayout {
 public:
  /// The types must outlive this.
  CsvLayout(const std::vector<const log::RecordType*>& types, bool names_files,
            bool has_session_times);

  void append_header(std::string& out) const;

  /// Returns false, and appends nothing, if the layout has no columns for the record's type.
  /// `stamp` must be set if, and only if, the layout has session times.
  bool append_row(std::string& out, const log::Record& record, std::string_view file,
                  const std::optional<log::SessionStamp>& stamp);

 private:
  bool names_files_;
  bool has_session_times_;
  bool names_types_ = false;
  bool names_sources_ = false;
  std::vector<std::string> columns_;
  std::unordered_map<const log::RecordType*, FieldPrinter> printers_;
};

/// Reads the log for the types that have a selected record, in the order of their first. The result
/// is empty if the pass was stopped.
std::optional<std::vector<const log::RecordType*>> selected_types(const log::Reader& reader,
                                                                  log::Selector& selector,
                                                                  StopCheck& stop);

}  // namespace mavloom::exports
