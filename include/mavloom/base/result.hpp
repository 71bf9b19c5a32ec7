#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace mavloom {

/// What kind of thing went wrong, for a program to act on.
enum class ErrorCode : std::uint8_t {
  invalid_argument,   ///< The caller gave a value, an option or a spelling that cannot be used.
  invalid_data,       ///< The content of a file or a message breaks the rules of its format.
  unsupported,        ///< It is well formed, but mavloom or the other side cannot do it.
  limit_exceeded,     ///< It is past a stated limit of size, number or nesting.
  not_found,          ///< No file, field, host or vehicle has that name.
  already_exists,     ///< Something is there already, and was not replaced.
  permission_denied,  ///< The system forbids it.
  busy,               ///< Another program or operation holds it.
  refused,            ///< A safety guard or the other side said no.
  changed,            ///< A file changed while it was in use.
  timed_out,          ///< No answer came in time.
  cancelled,          ///< The caller, or a signal, stopped it.
  out_of_memory,      ///< The memory that it needs could not be had.
  io,                 ///< A disk, a port or a socket failed in some other way.
};

/// The code as its enumerator is spelt.
std::string_view to_string(ErrorCode code);

/// The code for what the system reported in `errno`.
ErrorCode code_of_errno(int number);

struct Error {
  ErrorCode code;
  std::string message;  ///< What was wrong, where, and what to do about it, worded for a person.

  /// The same error, with "CONTEXT: " before its message.
  Error within(std::string_view context) const {
    return {code, std::string(context) + ": " + message};
  }
};

/// A value, or the reason why there is none. Bad input is never an exception.
template <class T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected<Error>(std::move(error)); }
inline tl::unexpected<Error> fail(ErrorCode code, std::string message) {
  return fail(Error{code, std::move(message)});
}

}  // namespace mavloom
