#pragma once

#include <deque>
#include <functional>

#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "sim/logs/onboard_log.hpp"

namespace mavloom::sim {

/// The logs being written: a file for the boot and one for each flight, and those streamed to
/// stations.
class Logbook {
 public:
  static constexpr std::size_t kept_files = 8;

  /// `on_flight_log` may be empty. It gets a copy of each flight's log, as it is written.
  Logbook(node::Vehicle& vehicle, const Autopilot& autopilot, Flavour flavour, WallTime boot,
          std::function<void(std::string_view)> on_flight_log);

  const std::shared_ptr<service::Storage>& storage() const { return storage_; }

  void begin_file();
  void end_file();
  void sample();

  /// Calls `tell` with each open log.
  template <class Tell>
  void each(Tell tell) {
    for (const auto* log : {&file_log_, &ulog_stream_, &dataflash_stream_}) {
      if (*log) tell(**log);
    }
  }

 private:
  void store();

  const Autopilot& autopilot_;
  Flavour flavour_;
  WallTime boot_;
  std::function<void(std::string_view)> on_flight_log_;
  std::shared_ptr<service::Storage> storage_ = service::make_memory_storage();
  std::deque<std::string> paths_;
  unsigned files_begun_ = 0;
  std::unique_ptr<service::File> file_;
  std::unique_ptr<OnboardLog> file_log_;
  std::unique_ptr<OnboardLog> ulog_stream_;
  std::unique_ptr<OnboardLog> dataflash_stream_;
  service::UlogSender ulog_sender_;
  service::RemoteLogSender dataflash_sender_;
};

}  // namespace mavloom::sim
