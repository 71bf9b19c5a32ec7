#include "log/bytes.hpp"
#include "log/tlog/stamp.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::log {

void append_tlog_record(std::string& out, wire::Frame frame, WallTime time) {
  out.append(as_text(stamp_for(time))).append(as_text(frame.bytes()));
}

}  // namespace mavloom::log
