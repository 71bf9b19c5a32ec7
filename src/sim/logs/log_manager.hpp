#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>

#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "sim/logs/dated_storage.hpp"
#include "sim/logs/onboard_log.hpp"

namespace mavloom::sim {

/// The logs being written: a file for each flight and for ArduPilot's boot, and the one streamed to
/// stations.
class LogManager {
 public:
  static constexpr std::size_t kept_files = 8;

  /// `on_flight_log` may be empty. It gets a copy of each flight's log, as it is written.
  LogManager(node::Vehicle& vehicle, const Autopilot& autopilot, const Board& board,
             std::function<void(std::string_view)> on_flight_log);

  const std::shared_ptr<service::Storage>& storage() const { return storage_; }

  /// The folder of the storage that holds the logs.
  std::string folder() const { return autopilot_.is_px4() ? "log" : "logs"; }

  void begin_file();
  void end_file();
  void sample();

  /// Calls `tell` with each open log.
  template <class Tell>
  void each(Tell tell) {
    for (const auto* log : {&file_log_, &stream_}) {
      if (*log) tell(**log);
    }
  }

 private:
  WallTime now() const;
  std::string next_path();
  void store();

  const Autopilot& autopilot_;
  Board board_;
  std::function<void(std::string_view)> on_flight_log_;
  std::shared_ptr<service::Storage> storage_ = make_dated_storage([this] { return now(); });
  std::deque<std::string> paths_;
  unsigned files_begun_ = 0;
  std::chrono::sys_seconds last_named_;
  std::unique_ptr<service::StorageFile> file_;
  std::unique_ptr<OnboardLog> file_log_;
  std::unique_ptr<OnboardLog> stream_;
  std::optional<service::UlogSender> ulog_sender_;
  std::optional<service::RemoteLogSender> dataflash_sender_;
};

}  // namespace mavloom::sim
