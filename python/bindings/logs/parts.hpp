#pragma once

#include <nanobind/nanobind.h>

#include "bindings/logs/open_log.hpp"

// Each of these adds its classes to the module, and its methods to `OpenLog`.

namespace mavloom::python {

void bind_log_tables(nanobind::module_& module, nanobind::class_<OpenLog>& open_log);
void bind_log_records(nanobind::module_& module, nanobind::class_<OpenLog>& open_log);

}  // namespace mavloom::python
