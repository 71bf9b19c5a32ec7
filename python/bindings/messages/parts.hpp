#pragma once

#include <nanobind/nanobind.h>

// The parts of `bind_messages`. A part may use the classes of those above it.

namespace mavloom::python {

void bind_message(nanobind::module_& module);
void bind_inbox(nanobind::module_& module);
void bind_hub_thread(nanobind::module_& module);
void bind_raw_link(nanobind::module_& module);
void bind_router(nanobind::module_& module);
void bind_simulator(nanobind::module_& module);

}  // namespace mavloom::python
