#pragma once

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace mavloom {

/// What was wrong, where, and what to do about it, worded for a person.
struct Error {
  std::string message;
};

/// A value, or the reason why there is none. Bad input is never an exception.
template <class T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected<Error>(std::move(error)); }
inline tl::unexpected<Error> fail(std::string message) { return fail(Error{std::move(message)}); }

}  // namespace mavloom
