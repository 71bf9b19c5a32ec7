#pragma once

#include "mavloom/base/result.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// The verdict for a manoeuvre or a setpoint that was not sent.
inline Completion refusal_of(const Error& error) {
  if (error.code == ErrorCode::invalid_argument)
    return failed(FailureKind::bad_request, error.message);
  return failed(
      error.code == ErrorCode::unsupported ? FailureKind::unsupported : FailureKind::refused,
      error.message);
}

}  // namespace mavloom::service
