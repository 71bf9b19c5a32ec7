#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mavloom/service/store.hpp"

namespace mavloom::service {

/// MAVLink's CRC32.
std::uint32_t crc32_of(std::string_view bytes);

/// Puts a line before `body` that gives its kind, the format's version and its checksum.
std::string with_store_header(std::string_view kind, std::string_view body);

/// Loads a store, checks that line, and gives the body. It is empty if nothing was ever saved.
Result<std::string> load_store_body(Store& store, std::string_view kind);

}  // namespace mavloom::service
