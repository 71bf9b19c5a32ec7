#include "bindings/text.hpp"

#include <nanobind/nanobind.h>

#include <iterator>
#include <string_view>

namespace mavloom::python {
namespace {

nanobind::str owned_text(PyObject* made) {
  if (made == nullptr) throw nanobind::python_error();
  return nanobind::steal<nanobind::str>(made);
}

}  // namespace

nanobind::str text_of(std::string_view bytes) {
  return owned_text(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

nanobind::str name_of_file(std::string_view path) {
  return owned_text(PyUnicode_DecodeFSDefaultAndSize(path.data(), std::ssize(path)));
}

}  // namespace mavloom::python
