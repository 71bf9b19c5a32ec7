#include "mavloom/dialect/dialect.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/module.hpp"
#include "bindings/text.hpp"
#include "bindings/without_gil.hpp"

namespace mavloom::python {
namespace {

/// As the arguments of `mavloom.dialect.FieldDefinition`.
nanobind::tuple field_row(const dialect::Field& field) {
  const auto text_or_none = [](std::string_view text) {
    return text.empty() ? nanobind::none() : nanobind::object(text_of(text));
  };
  return nanobind::make_tuple(text_of(field.name), text_of(dialect::type_name(field.type)),
                              field.is_array() ? nanobind::cast(field.count()) : nanobind::none(),
                              text_or_none(field.units), text_or_none(field.enum_name),
                              field.is_bitmask, field.is_extension,
                              text_or_none(field.invalid_text));
}

nanobind::list message_rows(const dialect::Dialect& dialect) {
  nanobind::list rows;
  for (const dialect::Message& message : dialect.messages()) {
    nanobind::list fields;
    for (const dialect::Field& field : message.fields) fields.append(field_row(field));
    rows.append(nanobind::make_tuple(text_of(message.name), message.spec.id,
                                     name_of_file(message.file), fields));
  }
  return rows;
}

nanobind::dict enum_values(const dialect::Dialect& dialect) {
  nanobind::dict enums;
  for (const dialect::Enum& enumeration : dialect.enums()) {
    nanobind::dict values;
    for (const dialect::EnumEntry& entry : enumeration.entries) {
      values[text_of(entry.name)] = enumeration.is_bitmask
                                        ? nanobind::int_(entry.value)
                                        : nanobind::int_(static_cast<std::int64_t>(entry.value));
    }
    enums[text_of(enumeration.name)] = values;
  }
  return enums;
}

}  // namespace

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
          nb::arg("paths"), nb::call_guard<WithoutGil>())
      .def("message_rows", message_rows, nb::sig("def message_rows(self) -> list[typing.Any]"))
      .def("enum_values", enum_values,
           nb::sig("def enum_values(self) -> dict[str, dict[str, int]]"));
}

}  // namespace mavloom::python
