#include "mavloom/base/result.hpp"

#include <system_error>

namespace mavloom {

std::string_view to_string(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return "invalid_argument";
    case ErrorCode::invalid_data:
      return "invalid_data";
    case ErrorCode::unsupported:
      return "unsupported";
    case ErrorCode::limit_exceeded:
      return "limit_exceeded";
    case ErrorCode::not_found:
      return "not_found";
    case ErrorCode::already_exists:
      return "already_exists";
    case ErrorCode::permission_denied:
      return "permission_denied";
    case ErrorCode::busy:
      return "busy";
    case ErrorCode::refused:
      return "refused";
    case ErrorCode::changed:
      return "changed";
    case ErrorCode::timed_out:
      return "timed_out";
    case ErrorCode::cancelled:
      return "cancelled";
    case ErrorCode::out_of_memory:
      return "out_of_memory";
    case ErrorCode::io:
      return "io";
  }
  return "unknown";
}

ErrorCode code_of_errno(int number) {
  switch (static_cast<std::errc>(number)) {
    case std::errc::no_such_file_or_directory:
    case std::errc::no_such_device:
    case std::errc::no_such_device_or_address:
    case std::errc::address_not_available:
      return ErrorCode::not_found;
    case std::errc::file_exists:
      return ErrorCode::already_exists;
    case std::errc::permission_denied:
    case std::errc::operation_not_permitted:
    case std::errc::read_only_file_system:
      return ErrorCode::permission_denied;
    case std::errc::device_or_resource_busy:
    case std::errc::address_in_use:
    case std::errc::operation_would_block:
      return ErrorCode::busy;
    case std::errc::timed_out:
      return ErrorCode::timed_out;
    case std::errc::not_enough_memory:
      return ErrorCode::out_of_memory;
    default:
      return ErrorCode::io;
  }
}

}  // namespace mavloom
