#pragma once

#include <cstdint>
#include <memory>

namespace mavloom::os {

/// Zeroed memory straight from the system, which takes it back when the last owner goes. It is in
/// huge pages where the system has them, since filling a large table in small pages spends most of
/// its time in page faults. Null if there is no room.
std::shared_ptr<std::uint8_t> allocate_pages(std::uint64_t size);

}  // namespace mavloom::os
