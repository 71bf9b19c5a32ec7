#include <nanobind/nanobind.h>

#include "bindings/messages/parts.hpp"
#include "bindings/module.hpp"

namespace mavloom::python {

void bind_messages(nanobind::module_& module) {
  bind_message(module);
  bind_inbox(module);
  bind_hub_thread(module);
  bind_raw_link(module);
  bind_router(module);
  bind_simulator(module);
}

}  // namespace mavloom::python
