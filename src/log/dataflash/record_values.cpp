#include "mavloom/log/record_values.hpp"

#include "log/bytes.hpp"
#include "log/dataflash/cells.hpp"

namespace mavloom::log {

void RecordValues::split_line() { split_cells(*record_->type, as_text(record_->payload), cells_); }

Value RecordValues::value_in_line(const RecordField& field, std::size_t index) const {
  return parse_cell(field, cells_[field.offset], index);
}

}  // namespace mavloom::log
