#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

std::string_view to_string(Status status) {
  if (status == Status::confirmed) return "confirmed";
  return status == Status::failed ? "failed" : "unconfirmed";
}

std::string_view to_string(FailureKind kind) {
  switch (kind) {
    case FailureKind::none:
      return "none";
    case FailureKind::no_answer:
      return "no_answer";
    case FailureKind::refused:
      return "refused";
    case FailureKind::unsupported:
      return "unsupported";
    case FailureKind::not_found:
      return "not_found";
    case FailureKind::busy:
      return "busy";
    case FailureKind::bad_request:
      return "bad_request";
    case FailureKind::bad_reply:
      return "bad_reply";
    case FailureKind::mismatch:
      return "mismatch";
    case FailureKind::storage:
      return "storage";
    case FailureKind::cancelled:
      return "cancelled";
    case FailureKind::shared_id:
      break;
  }
  return "shared_id";
}

}  // namespace mavloom::service
