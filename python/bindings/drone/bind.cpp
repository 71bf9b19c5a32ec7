#include <nanobind/nanobind.h>

#include "bindings/module.hpp"

namespace mavloom::python {

void bind_drone(nanobind::module_& /*module*/) {}

}  // namespace mavloom::python
