#pragma once

#include "mavloom/log/contents.hpp"

namespace mavloom::log {

/// Where a record lies in its log, who sent it, and when.
inline RecordPlace place_of(const Record& record) {
  return {record.range(), record.source, record.time_us, record.epoch, record.boot_us};
}

}  // namespace mavloom::log
