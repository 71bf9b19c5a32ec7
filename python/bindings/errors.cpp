#include "bindings/errors.hpp"

#include <nanobind/nanobind.h>

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "bindings/text.hpp"

namespace mavloom::python {
namespace {

/// What `mavloom.errors._from_library` makes an exception of.
struct RaisedError : std::exception {
  RaisedError(std::string_view its_code, std::string its_message, std::string_view its_reason = {})
      : code(its_code), message(std::move(its_message)), reason(its_reason) {}

  const char* what() const noexcept override { return message.c_str(); }

  std::string_view code;
  std::string message;
  std::string_view reason;
};

void set_python_error(const RaisedError& error) {
  const nanobind::object exception =
      nanobind::module_::import_("mavloom.errors")
          .attr("_from_library")(text_of(error.code), text_of(error.message),
                                 text_of(error.reason));
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

}  // namespace

void raise_error(Error error) {
  throw RaisedError(to_string(error.code), std::move(error.message));
}

void require_confirmed(const service::Completion& completion) {
  if (completion) return;
  throw RaisedError(to_string(completion.status), completion.message, to_string(completion.cause));
}

void translate_errors() {
  nanobind::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const RaisedError& error) {
      try {
        set_python_error(error);
      } catch (nanobind::python_error& interruption) {
        // Ctrl-C may arrive while the exception is being made.
        interruption.restore();
      }
    }
  });
}

}  // namespace mavloom::python
