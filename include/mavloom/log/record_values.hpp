#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Reads many fields of one record. It gives what `Record::value` gives, but splits a text log's
/// line only once, where `Record::value` searches the line for each field. Keep one for a whole
/// pass, so that its memory is used again.
class RecordValues {
 public:
  /// `record` must stay unchanged while its values are read.
  void load(const Record& record) {
    record_ = &record;
    is_binary_ = record.type->encoding == RecordType::Encoding::binary;
    if (!is_binary_) split_line();
  }

  /// `field` belongs to the type of the record that was loaded last.
  Value value(const RecordField& field, std::size_t index = 0) const {
    return is_binary_ ? record_->value(field, index) : value_in_line(field, index);
  }

 private:
  void split_line();
  Value value_in_line(const RecordField& field, std::size_t index) const;

  const Record* record_ = nullptr;
  bool is_binary_ = true;
  std::vector<std::string_view> cells_;
};

}  // namespace mavloom::log
