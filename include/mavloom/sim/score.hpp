#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "mavloom/base/result.hpp"
#include "mavloom/sim/scenario.hpp"

namespace mavloom::sim {

/// How poor the telemetry log is that the analyser gets.
struct LogQuality {
  double rate_hz = 10;  ///< No stream is faster.
  double loss = 0;      ///< The share of frames that the log misses.
};

/// The columns of the project's own table of scores.
inline constexpr std::array<LogQuality, 6> scored_log_qualities = {
    {{10, 0}, {10, 0.2}, {2, 0}, {2, 0.2}, {0.5, 0}, {0.5, 0.2}}};

struct ScoreOptions {
  Fault fault = Fault::none;
  LogQuality quality;
  /// Each flight has the next seed, which also picks the time of the fault and the motor.
  std::uint64_t first_seed = 1;
  std::size_t flights = 50;
  /// 0 is one for each core. The score does not depend on it.
  unsigned threads = 0;
};

/// Counts of flights, by the first cause that the analyser gave.
struct Score {
  /// It named the fault, and the motor if one failed, with an onset from 2 s before the true one to
  /// 15 s after it. Without a fault, it gave no cause.
  std::size_t right = 0;
  std::size_t wrong = 0;
  /// There was a fault, and it gave no cause or an unknown one.
  std::size_t silent = 0;
};

/// Flies in simulated time, and has each flight's tlog analysed. It blocks until all are done, and
/// touches no file or socket.
Result<Score> score_analyser(const ScoreOptions& options);

}  // namespace mavloom::sim
