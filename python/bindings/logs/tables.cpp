#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings/errors.hpp"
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

// One column's memory, as a read-only buffer. It is the base of a NumPy array.
struct ColumnBuffer {
  const void* data;
  std::size_t size;
  std::shared_ptr<const void> memory;
};

int fill_column_buffer(PyObject* self, Py_buffer* view, int flags) {
  const ColumnBuffer& buffer = *nb::inst_ptr<ColumnBuffer>(self);
  return PyBuffer_FillInfo(view, self, const_cast<void*>(buffer.data),
                           static_cast<Py_ssize_t>(buffer.size), 1, flags);
}

// Columns are numbered through the places, and then through the fields.
const ValueColumn& column_at(const TypeTable& table, std::size_t index) {
  const std::size_t places = table.places.size();
  return index < places ? table.places[index] : table.fields.at(index - places);
}

ColumnBuffer buffer_of(const ValueColumn& column, std::size_t rows) {
  const std::size_t elements = column.array_size > 0 ? column.array_size : 1;
  return {column.data, rows * elements * log::size_of(column.type), column.memory};
}

nb::list texts_in(const ValueColumn& column, std::size_t rows) {
  nb::list texts;
  for (std::size_t row = 0; row < rows; ++row)
    texts.append(column.has_value(row) ? nb::object(text_of(column.text(row))) : nb::none());
  return texts;
}

// A log has thousands of columns, so the usual one becomes its array in a single call. Any other
// gives None. `dtypes` is in the order of `log::StoredType`.
nb::object plain_array(const TypeTable& table, std::size_t index, nb::handle frombuffer,
                       const nb::tuple& dtypes) {
  const ValueColumn& column = column_at(table, index);
  if (column.type == log::StoredType::text || column.array_size > 0 || column.presence != nullptr)
    return nb::none();
  return frombuffer(buffer_of(column, table.rows), dtypes[static_cast<std::size_t>(column.type)]);
}

// The type, the size of an array, the values, and the bits of the rows that have one.
nb::tuple column_parts(const TypeTable& table, std::size_t index) {
  const ValueColumn& column = column_at(table, index);
  const bool is_text = column.type == log::StoredType::text;
  return nb::make_tuple(
      static_cast<int>(column.type), column.array_size,
      is_text ? nb::object(texts_in(column, table.rows)) : nb::cast(buffer_of(column, table.rows)),
      column.presence != nullptr ? nb::object(nb::bytes(column.presence, (table.rows + 7) / 8))
                                 : nb::none());
}

std::vector<std::string> column_texts(const std::vector<ValueColumn>& columns,
                                      std::string ValueColumn::* member) {
  std::vector<std::string> texts;
  texts.reserve(columns.size());
  for (const ValueColumn& column : columns) texts.push_back(column.*member);
  return texts;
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
  static std::array<PyType_Slot, 2> buffer_slots = {
      {{Py_bf_getbuffer, reinterpret_cast<void*>(fill_column_buffer)}, {0, nullptr}}};
  const nb::class_<ColumnBuffer> buffer(module, "ColumnBuffer",
                                        nb::type_slots(buffer_slots.data()));
  using Rows = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  nb::class_<TypeTable>(module, "TypeTable")
      .def_ro("name", &TypeTable::name)
      .def_ro("rows", &TypeTable::rows)
      .def_ro("instance_field", &TypeTable::instance_field)
      .def_ro("doubtful_offsets", &TypeTable::doubtful_offsets)
      .def("place_names",
           [](const TypeTable& table) { return column_texts(table.places, &ValueColumn::name); })
      .def("field_names",
           [](const TypeTable& table) { return column_texts(table.fields, &ValueColumn::name); })
      .def("field_units",
           [](const TypeTable& table) { return column_texts(table.fields, &ValueColumn::unit); })
      .def("plain_array", plain_array)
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
