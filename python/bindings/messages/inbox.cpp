#include "bindings/messages/inbox.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "bindings/messages/parts.hpp"

namespace mavloom::python {

void bind_inbox(nanobind::module_& module) {
  namespace nb = nanobind;
  nb::class_<Inbox>(module, "Inbox")
      .def(nb::new_([](const dialect::Dialect& dialect, std::size_t capacity) {
             return std::make_shared<Inbox>(dialect, std::max<std::size_t>(capacity, 1));
           }),
           nb::arg("dialect"), nb::arg("capacity"))
      .def("take", &Inbox::take_message)
      .def("has_ended", &Inbox::has_ended)
      .def("close", &Inbox::close)
      .def("fileno", &Inbox::descriptor)
      .def_prop_ro("dialect", [](const Inbox& inbox) { return inbox.dialect(); })
      .def_prop_ro("is_closed", &Inbox::is_closed)
      .def_prop_ro("dropped", &Inbox::dropped);
}

}  // namespace mavloom::python
