#include "bindings/messages/field_values.hpp"

#include <nanobind/nanobind.h>

#include <cstddef>
#include <string>

#include "bindings/errors.hpp"
#include "bindings/text.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;

nb::object read_element(const dialect::Field& field, wire::Bytes payload, std::size_t index) {
  PyObject* made = nullptr;
  if (field.is_real()) {
    made = PyFloat_FromDouble(field.number(payload, index));
  } else if (field.is_signed_integer()) {
    made = PyLong_FromLongLong(field.integer(payload, index));
  } else {
    made = PyLong_FromUnsignedLongLong(field.bits(payload, index));
  }
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

bool is_byte_string(nb::handle value) {
  return PyBytes_Check(value.ptr()) != 0 || PyByteArray_Check(value.ptr()) != 0;
}

/// Clears Python's error if it is of this kind, and raises any other, such as Ctrl-C.
bool clear_error_of_kind(PyObject* kind) {
  if (PyErr_Occurred() == nullptr) return false;
  if (PyErr_ExceptionMatches(kind) == 0) throw nb::python_error();
  PyErr_Clear();
  return true;
}

class FieldWriter {
 public:
  FieldWriter(const dialect::Message& message, const dialect::Field& field,
              std::span<std::uint8_t> payload)
      : message_(message), field_(field), payload_(payload) {}

  void write(nb::handle value) const {
    if (field_.is_text()) return write_text(value);
    if (field_.is_array()) return write_array(value);
    write_element(value, 0);
  }

 private:
  void write_text(nb::handle value) const {
    if (!is_byte_string(value) && !nb::isinstance<nb::str>(value)) refuse_type(value, "a str");
    const nb::bytes bytes = is_byte_string(value) ? nb::bytes(value) : nb::bytes("");
    const std::string_view text =
        is_byte_string(value) ? std::string_view(bytes.c_str(), bytes.size()) : utf8_of(value);
    // A receiver would read only what is before it. Bytes may hold anything, as PARAM_EXT_SET's do.
    if (!is_byte_string(value) && text.find('\0') != std::string_view::npos) {
      refuse("cannot hold a str with a NUL in it");
    }
    if (!field_.set_text(payload_, text)) refuse_length("at most ", " bytes", text.size());
  }

  void write_array(nb::handle value) const {
    const bool holds_bytes = dialect::size_of(field_.type) == 1;
    if (holds_bytes && is_byte_string(value)) return write_bytes(nb::bytes(value));
    const bool is_list = PySequence_Check(value.ptr()) != 0 && !is_byte_string(value) &&
                         !nb::isinstance<nb::str>(value);
    if (!is_list) refuse_type(value, holds_bytes ? "a list or bytes" : "a list");
    const std::size_t length = nb::len(value);
    if (length != field_.count()) refuse_length("exactly ", " values", length);
    for (std::size_t i = 0; i < length; ++i) write_element(nb::object(value[nb::int_(i)]), i);
  }

  // Bytes may be fewer than the field holds, as such a field is a buffer with a length beside it.
  void write_bytes(const nb::bytes& bytes) const {
    if (bytes.size() > field_.count()) refuse_length("at most ", " bytes", bytes.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      payload_[field_.offset + i] = static_cast<std::uint8_t>(bytes.c_str()[i]);
    }
  }

  void write_element(nb::handle value, std::size_t index) const {
    bool fits = false;
    if (field_.enumeration != nullptr && nb::isinstance<nb::str>(value)) {
      const std::uint64_t number = value_named(utf8_of(value));
      fits = field_.type == dialect::FieldType::uint64
                 ? field_.set_bits(payload_, number, index)
                 : field_.set_integer(payload_, static_cast<std::int64_t>(number), index);
    } else {
      fits = field_.is_real() ? write_real(value, index) : write_integer(value, index);
    }
    if (!fits) refuse("cannot hold " + std::string(utf8_of(nb::repr(value))));
  }

  bool write_real(nb::handle value, std::size_t index) const {
    const double number = PyFloat_AsDouble(value.ptr());
    if (PyErr_ExceptionMatches(PyExc_OverflowError) != 0) {
      PyErr_Clear();
      return false;
    }
    if (clear_error_of_kind(PyExc_TypeError)) refuse_type(value, "a number");
    return field_.set_number(payload_, number, index);
  }

  bool write_integer(nb::handle value, std::size_t index) const {
    const nb::object integer = nb::steal(PyNumber_Index(value.ptr()));
    if (clear_error_of_kind(PyExc_TypeError)) {
      refuse_type(value, field_.enumeration != nullptr ? "an int or a name" : "an int");
    }
    if (field_.is_signed_integer()) {
      const std::int64_t number = PyLong_AsLongLong(integer.ptr());
      return !clear_error_of_kind(PyExc_OverflowError) &&
             field_.set_integer(payload_, number, index);
    }
    const std::uint64_t number = PyLong_AsUnsignedLongLong(integer.ptr());
    return !clear_error_of_kind(PyExc_OverflowError) && field_.set_bits(payload_, number, index);
  }

  std::uint64_t value_named(std::string_view names) const {
    if (!field_.is_bitmask) return entry_named(names);
    std::uint64_t flags = 0;
    for (const std::string_view name : base::split(names, '|')) {
      flags |= entry_named(base::trim(name));
    }
    return flags;
  }

  std::uint64_t entry_named(std::string_view name) const {
    if (const dialect::EnumEntry* entry = field_.enumeration->find(name)) return entry->value;
    nb::list names;
    for (const auto& entry : field_.enumeration->entries) names.append(text_of(entry.short_name));
    const std::string enum_name(field_.enum_name);
    std::string short_name = base::to_upper(name);
    if (short_name.starts_with(enum_name + '_')) short_name.erase(0, enum_name.size() + 1);
    refuse("takes a " + enum_name + ", which has no '" + std::string(name) + "'" +
           suggestion(short_name, names, ""));
  }

  std::string subject() const {
    return std::string(message_.name) + '.' + std::string(field_.name) + " (" +
           std::string(dialect::type_name(field_.type)) + ") ";
  }

  [[noreturn]] void refuse(const std::string& why) const {
    raise_error({ErrorCode::invalid_argument, subject() + why});
  }

  [[noreturn]] void refuse_length(const char* bound, const char* unit, std::size_t given) const {
    refuse(std::string("takes ") + bound + std::to_string(field_.count()) + unit + ", not " +
           std::to_string(given));
  }

  [[noreturn]] void refuse_type(nb::handle value, const char* wanted) const {
    const std::string text =
        subject() + "takes " + wanted + ", not " + nb::inst_name(value).c_str();
    throw nb::type_error(text.c_str());
  }

  const dialect::Message& message_;
  const dialect::Field& field_;
  std::span<std::uint8_t> payload_;
};

}  // namespace

nb::object read_field(const dialect::Field& field, wire::Bytes payload) {
  if (field.is_text()) return text_of(field.text(payload));
  if (!field.is_array()) return read_element(field, payload, 0);
  nb::list values;
  for (std::size_t i = 0; i < field.count(); ++i) values.append(read_element(field, payload, i));
  return values;
}

void write_field(const dialect::Message& message, const dialect::Field& field, nb::handle value,
                 std::span<std::uint8_t> payload) {
  FieldWriter(message, field, payload).write(value);
}

const dialect::Field& field_named(const dialect::Message& message, std::string_view name) {
  if (const dialect::Field* field = message.field(name)) return *field;
  raise_missing_key(no_such_field(message, name));
}

std::string no_such_field(const dialect::Message& message, std::string_view name) {
  std::string text = std::string(message.name) + " has no field '" + std::string(name) + "'";
  const char* separator = ". Its fields are ";
  for (const dialect::Field& field : message.fields) {
    text.append(separator).append(field.name);
    separator = ", ";
  }
  return text;
}

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

std::string suggestion(std::string_view name, const nb::list& names, std::string_view otherwise) {
  const nb::object close = nb::module_::import_("difflib").attr("get_close_matches")(
      text_of(base::to_upper(name)), names);
  if (nb::len(close) == 0) return std::string(otherwise);
  return ". Did you mean " + std::string(utf8_of(nb::str(" or ").attr("join")(close))) + "?";
}

void raise_missing_key(std::string_view text) {
  const nb::object kind = nb::module_::import_("mavloom.errors").attr("MissingKeyError");
  PyErr_SetObject(kind.ptr(), text_of(text).ptr());
  throw nb::python_error();
}

}  // namespace mavloom::python
