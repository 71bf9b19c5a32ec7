#pragma once

#include <stdexcept>

#include "mavloom/base/result.hpp"

namespace mavloom::sim {

/// Throws if a call failed. Use it for calls on our own constants, which only a mistake in this
/// program can make fail.
inline void must(const Result<>& result) {
  if (!result) throw std::logic_error(result.error().message);
}

}  // namespace mavloom::sim
