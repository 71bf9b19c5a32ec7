#pragma once

#include <cstddef>

#include "log/source/window.hpp"

namespace mavloom::log::ulog {

/// Returns the body of the flags message after a file's header, or nothing if it is absent or
/// damaged.
wire::Bytes flags_after(const Window& file, std::size_t header);

}  // namespace mavloom::log::ulog
