#include "bindings/module.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <string_view>

#include "bindings/errors.hpp"
#include "bindings/text.hpp"
#include "mavloom/base/text.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param, readability-*)
  using namespace mavloom::python;
  module.doc() = "The C++ library, for the modules of mavloom alone.";
  // Python does not promise to free what is alive at exit, such as a daemon thread's objects.
  nanobind::set_leak_warnings(false);
  translate_errors();
  module.def(
      "printable", [](std::string_view text) { return text_of(mavloom::base::printable(text)); },
      nanobind::arg("text"));
  bind_dialect(module);
  bind_logs(module);
  bind_analysis(module);
  bind_messages(module);
  bind_drone(module);
}
