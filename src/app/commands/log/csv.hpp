#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "app/commands/log/field_printer.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::app {

/// The columns of a CSV of records. With types of several names, each has its own: "ATT.Roll".
class CsvLayout {
 public:
  /// The types must outlive this.
  CsvLayout(const std::vector<const log::RecordType*>& types, bool names_files);

  void append_header(std::string& out) const;

  /// False, with nothing appended, for a type that it was not given.
  bool append_row(std::string& out, const log::Record& record, std::string_view file);

 private:
  bool names_files_;
  bool names_types_ = false;
  bool names_sources_ = false;
  std::vector<std::string> columns_;
  std::unordered_map<const log::RecordType*, FieldPrinter> printers_;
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
