#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "log/tables/growing_column.hpp"
#include "mavloom/log/record_values.hpp"

namespace mavloom::log {

/// Gathers the fields of the records of one name, whichever of its definitions they follow.
class GrowingTable {
 public:
  /// The record's type must outlive the table.
  void add(const Record& record);

  /// Makes room in the columns that it has so far.
  void reserve(std::size_t rows) {
    for (GrowingColumn& column : columns_) column.reserve(rows);
  }

  /// Sets the table's rows and fields.
  void finish(TypeTable& table);

 private:
  struct Definition {
    std::vector<GrowingColumn*> own;     // By the index of its field.
    std::vector<GrowingColumn*> others;  // Only other definitions have these.
  };

  void use_definition(const RecordType& type);

  std::size_t rows_ = 0;
  std::deque<GrowingColumn> columns_;
  std::map<const RecordType*, Definition> definitions_;
  const RecordType* type_ = nullptr;  // The last record was of this type.
  Definition* definition_ = nullptr;
  RecordValues values_;
  std::vector<std::uint64_t> plain_numbers_;
};

}  // namespace mavloom::log
