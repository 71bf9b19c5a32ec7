#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::app {

/// A cell that stays text in a spreadsheet and a terminal.
void append_csv_text(std::string& out, std::string_view text);

/// The columns of a CSV of records. With types of several names, each has its own: "ATT.Roll".
class CsvLayout {
 public:
  /// The types must outlive this.
  CsvLayout(const std::vector<const log::RecordType*>& types, bool names_files);

  void append_header(std::string& out) const;

  /// False, with nothing appended, for a type that it was not given.
  bool append_row(std::string& out, const log::Record& record, std::string_view file) const;

 private:
  struct Cell {
    std::size_t column;
    log::Element element;
  };

  bool names_files_;
  bool names_types_ = false;
  bool names_sources_ = false;
  std::vector<std::string> columns_;
  std::map<const log::RecordType*, std::vector<Cell>> cells_;  // Each in the columns' order.
};

/// Collects the types of records, in the order of their first.
class TypeList {
 public:
  void add(const log::RecordType& type);

  /// Indexes begin anew with each log.
  void next_log() { seen_.clear(); }
  const std::vector<const log::RecordType*>& types() const { return types_; }

 private:
  std::vector<bool> seen_;
  std::vector<const log::RecordType*> types_;
};

}  // namespace mavloom::app
