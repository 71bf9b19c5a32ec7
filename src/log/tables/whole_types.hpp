#pragma once

#include <memory>
#include <vector>

#include "log/format_parser.hpp"
#include "mavloom/log/columns.hpp"

namespace mavloom::log {

/// Sees every entry of a pass.
class RowChooser {
 public:
  virtual ~RowChooser() = default;
  /// Tells whether the entry is a record that becomes a row.
  virtual bool takes(const Entry& entry) = 0;
};

/// `read_tables` of a binary log, but with one table for all senders and instances of a type, and
/// one column for all elements of an array. The tables' memory does not keep the log open, so their
/// types are valid only as long as `reader`. `pass` is a new pass over it.
Result<std::vector<Table>> read_whole_types(const Reader& reader,
                                            std::unique_ptr<FormatParser> pass,
                                            RowChooser& chooser);

}  // namespace mavloom::log
