#pragma once

#include <cstdint>

#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

/// Returns a hash that tells whether some bytes are still the same. It is never 0. It guards
/// against accidents, not against forgery, and takes far less time than reading the bytes did.
std::uint64_t fingerprint_of(wire::Bytes bytes);

}  // namespace mavloom::log
