#pragma once

#include "mavloom/log/contents.hpp"

namespace mavloom::log {

inline Place place_of(const Record& record) {
  return {record.range(), record.source, record.time_us, record.epoch};
}

}  // namespace mavloom::log
