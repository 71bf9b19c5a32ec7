#include "mavloom/dialect/dialect.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <string>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/module.hpp"

namespace mavloom::python {

void bind_dialect(nanobind::module_& module) {
  namespace nb = nanobind;
  using dialect::Dialect;
  nb::class_<Dialect>(module, "Dialect")
      .def_static("builtin", [] { return Dialect::builtin(); })
      .def_static(
          "load",
          [](const std::vector<std::filesystem::path>& paths) {
            return value_of(Dialect::load(std::vector<std::string>(paths.begin(), paths.end())));
          },
          nb::arg("paths"), nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace mavloom::python
