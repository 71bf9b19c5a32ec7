#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/logs/numpy_views.hpp"
#include "bindings/logs/parts.hpp"
#include "bindings/text.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/export/arrow.hpp"
#include "mavloom/log/type_tables.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;
using log::TypeTable;
using log::ValueColumn;

nb::list texts_in(const ValueColumn& column, std::size_t rows) {
  nb::list texts;
  for (std::size_t row = 0; row < rows; ++row)
    texts.append(column.has_value(row) ? nb::object(text_of(column.text(row))) : nb::none());
  return texts;
}

// Each name has its array, or None if it takes more than a view: see `column_parts`.
nb::dict plain_arrays(const TypeTable& table, bool of_places) {
  const nb::object owner = nb::find(table);
  nb::dict arrays;
  for (const ValueColumn& column : of_places ? table.places : table.fields) {
    const bool is_plain = column.type != log::StoredType::text && column.presence == nullptr;
    arrays[text_of(column.name)] = is_plain ? numpy_view(column, table.rows, owner) : nb::none();
  }
  return arrays;
}

// This gives a list of texts or an array, and the bits of the rows that have a value.
nb::tuple column_parts(const TypeTable& table, const std::string& name) {
  auto column = std::ranges::find(table.fields, name, &ValueColumn::name);
  if (column == table.fields.end()) {
    column = std::ranges::find(table.places, name, &ValueColumn::name);
    if (column == table.places.end()) throw nb::key_error(name.c_str());
  }
  return nb::make_tuple(
      column->type == log::StoredType::text ? nb::object(texts_in(*column, table.rows))
                                            : numpy_view(*column, table.rows, nb::find(table)),
      column->presence != nullptr ? nb::object(nb::bytes(column->presence, (table.rows + 7) / 8))
                                  : nb::none());
}

std::vector<std::string> field_units(const TypeTable& table) {
  std::vector<std::string> units;
  units.reserve(table.fields.size());
  for (const ValueColumn& column : table.fields) units.push_back(column.unit);
  return units;
}

// A consumer that takes the structure clears its `release`.
template <class Structure>
nb::object arrow_capsule(Structure structure, const char* name) {
  return nb::capsule(new Structure(structure), name, [](void* address) noexcept {
    const std::unique_ptr<Structure> held(static_cast<Structure*>(address));
    if (held->release != nullptr) held->release(held.get());
  });
}

void bind_type_table(nb::module_& module) {
  using Rows = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  nb::class_<TypeTable>(module, "TypeTable")
      .def_ro("name", &TypeTable::name)
      .def_ro("rows", &TypeTable::rows)
      .def_ro("instance_field", &TypeTable::instance_field)
      .def_ro("doubtful_offsets", &TypeTable::doubtful_offsets)
      .def("field_units", field_units)
      .def("plain_arrays", plain_arrays)
      .def("column_parts", column_parts)
      .def("take",
           [](const TypeTable& table, const Rows& rows) {
             const WithoutGil released;
             return value_of(log::take_rows(table, {rows.data(), rows.size()}));
           })
      .def("arrow_schema",
           [](const TypeTable& table) {
             return arrow_capsule(exports::to_arrow_schema(table), "arrow_schema");
           })
      .def("arrow_stream", [](const TypeTable& table) {
        return arrow_capsule(exports::to_arrow_stream(table), "arrow_array_stream");
      });
}

}  // namespace

void bind_log_tables(nb::module_& module, nb::class_<OpenLog>& open_log) {
  bind_type_table(module);
  open_log
      .def("tables",
           [](OpenLog& open, const log::TypeTableQuery& query) {
             log::TypeTables read = open.read([&](const log::Reader& reader) {
               return value_of(log::read_type_tables(reader, query));
             });
             return std::tuple(std::move(read.tables), read.damaged_bytes,
                               std::move(read.unmatched.types),
                               std::move(read.unmatched.conditions));
           })
      .def("track", [](OpenLog& open) {
        return open.read([](const log::Reader& reader) {
          return log::track_table(log::read_track(reader), reader.format());
        });
      });
}

}  // namespace mavloom::python
