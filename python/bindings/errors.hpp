#pragma once

#include <type_traits>
#include <utility>

#include "mavloom/base/result.hpp"
#include "mavloom/service/outcome.hpp"

// The library's errors as the exceptions of `mavloom.errors`. None of this needs the GIL.

namespace mavloom::python {

[[noreturn]] void raise_error(Error error);

template <class T>
T value_of(Result<T> result) {
  if (!result) raise_error(std::move(result).error());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// Raises `FailedError` or `UnconfirmedError`, unless the other side has confirmed.
void require_confirmed(const service::Completion& completion);

/// Is called once, when the module is imported.
void translate_errors();

}  // namespace mavloom::python
