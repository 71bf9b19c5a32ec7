#pragma once

#include <sys/auxv.h>

// This header needs no library, so that `wire` can include it and still link alone.
namespace mavloom::os {

#ifdef __aarch64__
/// Whether the processor has ARM's carry-less multiplication.
inline bool has_pmull() { return (::getauxval(AT_HWCAP) & HWCAP_PMULL) != 0; }
#endif

}  // namespace mavloom::os
