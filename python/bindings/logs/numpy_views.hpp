#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>

#include "mavloom/log/type_tables.hpp"

namespace mavloom::python {

/// A read-only NumPy array on a column of numbers, which `owner` must keep alive. It needs the GIL.
nanobind::object numpy_view(const log::ValueColumn& column, std::size_t rows,
                            nanobind::handle owner);

}  // namespace mavloom::python
