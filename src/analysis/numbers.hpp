#pragma once

#include "mavloom/log/columns.hpp"

namespace mavloom::analysis {

inline double number_at(const log::Column& column, std::size_t row) { return column[row]; }

}  // namespace mavloom::analysis
