#include "bindings/logs/numpy_views.hpp"

#include <array>
#include <string>

// A ULog has thousands of short columns, and `nanobind::ndarray` would take longer to wrap them
// than the library takes to read them. NumPy's C interface is five times as fast. It is a table of
// functions whose places are the same in NumPy 1 and 2, so the build needs none of NumPy's headers.

namespace mavloom::python {
namespace {

struct NumpyInterface {
  PyTypeObject* array_type;
  PyObject* (*new_from_descr)(PyTypeObject* type, PyObject* stolen_dtype, int dimensions,
                              const Py_intptr_t* shape, const Py_intptr_t* strides, void* data,
                              int flags, PyObject* source);
  int (*set_base_object)(PyObject* array, PyObject* stolen_base);
  std::array<PyObject*, 12> dtypes;  // They are in the order of `log::StoredType`.
};

NumpyInterface load_numpy_interface() {
  constexpr std::size_t array_type_place = 2;
  constexpr std::size_t new_from_descr_place = 94;
  constexpr std::size_t set_base_object_place = 282;
  using nanobind::module_;
  const module_ numpy = module_::import_("numpy");
  const bool is_first_version =
      std::string(nanobind::str(numpy.attr("__version__")).c_str()).starts_with("1.");
  const nanobind::object capsule =
      module_::import_(is_first_version ? "numpy.core.multiarray" : "numpy._core.multiarray")
          .attr("_ARRAY_API");
  auto** table = static_cast<void**>(PyCapsule_GetPointer(capsule.ptr(), nullptr));
  if (table == nullptr) throw nanobind::python_error();

  NumpyInterface found{
      static_cast<PyTypeObject*>(table[array_type_place]),
      reinterpret_cast<decltype(found.new_from_descr)>(table[new_from_descr_place]),
      reinterpret_cast<decltype(found.set_base_object)>(table[set_base_object_place])};
  auto* dtype = found.dtypes.data();
  for (const char* code : {"S1", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"})
    *dtype++ = numpy.attr("dtype")(code).release().ptr();
  return found;
}

const NumpyInterface& numpy_interface() {
  // The GIL guards this. The lock of a static's initialiser could deadlock with it in an import.
  static NumpyInterface loaded{};
  if (loaded.array_type == nullptr) loaded = load_numpy_interface();
  return loaded;
}

}  // namespace

nanobind::object numpy_view(const log::ValueColumn& column, std::size_t rows,
                            nanobind::handle owner) {
  constexpr int read_only_flags = 0;
  const NumpyInterface& numpy = numpy_interface();
  const std::array shape = {static_cast<Py_intptr_t>(rows),
                            static_cast<Py_intptr_t>(column.array_size)};
  nanobind::object array = nanobind::steal(numpy.new_from_descr(
      numpy.array_type, Py_NewRef(numpy.dtypes[static_cast<std::size_t>(column.type)]),
      column.array_size > 0 ? 2 : 1, shape.data(), nullptr, const_cast<void*>(column.data),
      read_only_flags, nullptr));
  if (!array.is_valid() || numpy.set_base_object(array.ptr(), owner.inc_ref().ptr()) != 0)
    throw nanobind::python_error();
  return array;
}

}  // namespace mavloom::python
