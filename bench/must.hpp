#pragma once

#include <stdexcept>

#include "mavloom/base/result.hpp"

namespace mavloom {

/// A benchmark whose set-up has failed must not give a figure.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace mavloom
