#pragma once

#include <cstdint>
#include <memory>

#include "log/time/anchors.hpp"
#include "log/time/stamp_check.hpp"

// How a record gets its one time.
//
// 1. While it reads, a parser copies each record's stamps, and starts a new epoch where a clock
//    jumps (epochs.hpp, record_stamps.hpp). It can see only a few records ahead.
// 2. After a whole pass, a stamp that does not fit its place in the file is replaced by that of
//    the records before it (stamp_check.hpp).
// 3. The log is split into sessions where a vehicle's clock restarts (session_gatherer.cpp). In a
//    tlog, later records must confirm each jump of that clock (anchor_check.cpp).
// 4. The checked stamp is put on its session's clock (sessions.cpp). On board that is a
//    subtraction. A tlog's stamps are the receiver's, so the time is carried on from the last
//    anchor: a record in which the vehicle gave its time since boot.

namespace mavloom::log {

struct SessionTiming {
  std::shared_ptr<const StampCheck> stamps;
  Anchors anchors;           ///< Neither their offsets nor their times go back.
  std::int64_t zero_us = 0;  ///< Without anchors, this is the stamp at time 0.
  bool is_onboard = false;
  bool has_stamps = true;  ///< Without them, a record takes the time of the anchor before it.
};

}  // namespace mavloom::log
