#pragma once

#include <memory>
#include <string>
#include <utility>

#include "mavloom/base/time.hpp"
#include "sim/autopilot/autopilot.hpp"
#include "sim/board.hpp"

namespace mavloom::sim {

/// Writes what the autopilot knows, and nothing that only a simulator could.
class OnboardLog : public Events {
 public:
  /// Writes the header, the parameters and the mission.
  static std::unique_ptr<OnboardLog> begin(const Autopilot& autopilot, const Board& board);

  virtual void sample() = 0;

  /// Whole records, as written since the last call.
  std::string take() { return std::exchange(bytes_, {}); }

 protected:
  OnboardLog(const Autopilot& autopilot, WallTime boot) : autopilot_(autopilot), boot_(boot) {}

  std::uint64_t time_us() const { return std::llround(autopilot_.seconds_since_boot() * 1e6); }
  std::uint64_t utc_us() const { return boot_.time_since_epoch().count() + time_us(); }

  const Autopilot& autopilot_;
  std::string bytes_;

 private:
  WallTime boot_;
};

std::unique_ptr<OnboardLog> begin_dataflash_log(const Autopilot& autopilot, const Board& board);
std::unique_ptr<OnboardLog> begin_ulog(const Autopilot& autopilot, const Board& board);

inline std::unique_ptr<OnboardLog> OnboardLog::begin(const Autopilot& autopilot,
                                                     const Board& board) {
  return autopilot.is_px4() ? begin_ulog(autopilot, board) : begin_dataflash_log(autopilot, board);
}

}  // namespace mavloom::sim
