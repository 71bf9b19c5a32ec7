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

// Asking the processor at each call would add a sixth to packing. Until this file's initialiser has
// run, as in another's, the portable routines serve.
constinit std::atomic<const Routines*> chosen_routines = &portable_routines;

namespace {

[[maybe_unused]] const bool routines_are_chosen = [] {
  chosen_routines.store(&routines_for(fastest_checksum_path()), std::memory_order_relaxed);
  return true;
}();

}  // namespace
}  // namespace mavloom::wire
