#pragma once

#include <nanobind/nanobind.h>

// Each adds one part of `mavloom._core`. A part may use the classes of those above it.

namespace mavloom::python {

void bind_dialect(nanobind::module_& module);
void bind_logs(nanobind::module_& module);
void bind_analysis(nanobind::module_& module);
void bind_messages(nanobind::module_& module);
void bind_drone(nanobind::module_& module);

}  // namespace mavloom::python
