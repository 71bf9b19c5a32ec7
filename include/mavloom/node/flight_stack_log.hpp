#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/log/recorder.hpp"
#include "mavloom/node/statistics.hpp"
#include "mavloom/service/log_stream/receiver.hpp"

namespace mavloom::node {

class Hub;

struct FlightStackLogConfig {
  /// Files are NNNNN-YYYY-MM-DD_HH-MM-SS.ulg or .bin, and read-only when finished.
  std::string folder;
  /// Records one log for each flight, instead of all the time.
  bool while_armed = false;
  /// If this is empty, the format is chosen by the autopilot's heartbeat.
  std::optional<service::LogFormat> format;
  /// The system to record, or 0 for the first autopilot that is heard.
  std::uint32_t system = 0;
  /// The oldest logs are deleted to keep this free. If that is not enough, logging pauses.
  std::uint64_t min_free_bytes = 0;
  /// The oldest .ulg and .bin logs beyond this count are deleted. 0: no limit.
  std::size_t max_files = 0;
  /// The address from which the log is requested.
  wire::Address address{254, 155};

  friend bool operator==(const FlightStackLogConfig&, const FlightStackLogConfig&) = default;
};

/// Asks one autopilot on a `Hub` for its own log, and writes it to files from another thread. When
/// the disk is full or too slow the file ends there, and a new log is begun a little later.
/// It is not for deriving from: later releases may add members.
class FlightStackLog {
 public:
  /// Fails if files cannot be made in the folder. `hub` must outlive the result. `on_notice` may be
  /// empty, and is called on the loop's thread.
  static Result<std::unique_ptr<FlightStackLog>> start(
      Hub& hub, const FlightStackLogConfig& config,
      std::function<void(const Notice&)> on_notice = {});

  /// Tells the autopilot to stop, and writes what is queued.
  virtual ~FlightStackLog() = default;

  /// The state of the files. Its counts of frames are unused.
  virtual log::RecordingStatus status() const = 0;
};

}  // namespace mavloom::node
