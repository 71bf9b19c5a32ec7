#include "wire/routines.hpp"

namespace mavloom::wire {

#if !defined(MAVLOOM_WIRE_X86) && !defined(MAVLOOM_WIRE_ARM)
const Routines* vector_routines(ChecksumPath /*path*/) { return nullptr; }
#endif

bool is_available(ChecksumPath path) {
  return path == ChecksumPath::portable || vector_routines(path) != nullptr;
}

ChecksumPath fastest_checksum_path() {
  for (const ChecksumPath path :
       {ChecksumPath::vpclmul, ChecksumPath::pclmul, ChecksumPath::pmull}) {
    if (is_available(path)) return path;
  }
  return ChecksumPath::portable;
}

const Routines& routines_for(ChecksumPath path) {
  const Routines* routines = vector_routines(path);
  return routines != nullptr ? *routines : portable_routines;
}

// The routines are chosen once, as asking the processor at each call would make packing a sixth
// slower. Code that runs before this file's initialiser gets the portable routines.
constinit std::atomic<const Routines*> chosen_routines = &portable_routines;

namespace {

[[maybe_unused]] const bool routines_are_chosen = [] {
  chosen_routines.store(&routines_for(fastest_checksum_path()), std::memory_order_relaxed);
  return true;
}();

}  // namespace
}  // namespace mavloom::wire
