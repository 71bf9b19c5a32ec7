#pragma once

#include <cstdint>
#include <memory>

namespace mavloom::os {

/// Zeroed memory straight from the system, which takes it back when the last owner goes. It is in
/// huge pages where the system has them, since filling a large table in small pages spends most of
/// its time in page faults. Null if there is no room.
std::shared_ptr<std::uint8_t> allocate_pages(std::uint64_t size);

/// The same, for memory that is about to be written from end to end. All but a small size is
/// rounded up to whole huge pages, which costs up to 2 MiB and saves hundreds of page faults.
std::shared_ptr<std::uint8_t> allocate_pages_to_fill(std::uint64_t size);

/// Gives the system back the free pages in the midst of the heap, where the C library would keep
/// them. It suits the moment after many middling allocations were freed, before larger ones follow.
void return_free_memory();

}  // namespace mavloom::os
