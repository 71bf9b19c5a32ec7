#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mavloom/service/store.hpp"

namespace mavloom::service {

/// MAVLink's CRC32.
std::uint32_t crc32_of(std::string_view bytes);

/// `body` behind a line that gives its kind, the format's version and its checksum.
std::string seal(std::string_view kind, std::string_view body);

/// The body that a store holds, which is empty if nothing was ever saved.
Result<std::string> load_sealed(Store& store, std::string_view kind);

}  // namespace mavloom::service
