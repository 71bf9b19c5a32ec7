#pragma once

#include <bitset>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "link/loop.hpp"
#include "mavloom/log/recorder.hpp"
#include "mavloom/node/statistics.hpp"

namespace mavloom::node {

/// A hub's recorder, if it has one, and the arming that it may follow.
class FlightRecording {
 public:
  using Notify = std::function<void(Notice::Level, std::string)>;

  FlightRecording(link::Loop& loop, Notify notify);

  /// Opens a recorder that takes no frame before it is handed to `use`.
  Result<std::unique_ptr<log::Recorder>> prepare(const log::RecordingConfig& config);
  void use(std::unique_ptr<log::Recorder> recorder, std::optional<log::RecordingConfig> config);
  /// Waits until the recorders that were replaced have written all that they held.
  void await_closing() { closing_.clear(); }
  void follow(std::uint32_t system) { followed_system_ = system; }

  bool is_on() const { return recorder_ != nullptr; }
  const std::optional<log::RecordingConfig>& config() const { return config_; }
  std::optional<log::RecordingStatus> status() const;

  void write(wire::Frame frame);

 private:
  link::Loop& loop_;
  /// Notices on their way from the writer's thread hold this weakly, since they may outlive this
  /// object.
  std::shared_ptr<std::function<void(std::string)>> on_writer_notice_;
  std::optional<log::RecordingConfig> config_;
  std::uint32_t followed_system_ = 0;
  /// A vehicle that falls silent while armed still counts as armed: that is when a recording
  /// matters most.
  std::bitset<256> armed_systems_;
  std::unique_ptr<log::Recorder> recorder_;

  /// A recorder is closed on a thread of its own: a stuck disk may be why it was replaced.
  struct Closing {
    std::weak_ptr<void> is_under_way;
    std::jthread thread;
  };
  std::vector<Closing> closing_;
};

}  // namespace mavloom::node
