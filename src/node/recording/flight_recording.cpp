#include "node/recording/flight_recording.hpp"

#include "mavloom/messages/heartbeat.hpp"

namespace mavloom::node {

FlightRecording::FlightRecording(link::Loop& loop, Notify notify)
    : loop_(loop),
      on_writer_notice_(std::make_shared<std::function<void(std::string)>>(
          [notify = std::move(notify)](std::string text) {
            // The level is read from the text, since the recorder publishes its status only after
            // the notice.
            const bool is_failing = text.starts_with("recording is losing frames");
            notify(is_failing ? Notice::Level::warning : Notice::Level::info, std::move(text));
          })) {}

Result<std::unique_ptr<log::Recorder>> FlightRecording::prepare(
    const log::RecordingConfig& config) {
  const std::weak_ptr handler = on_writer_notice_;
  return log::Recorder::open(config, [&loop = loop_, handler](std::string text) {
    loop.post([handler, text = std::move(text)] {
      if (const auto alive = handler.lock()) (*alive)(text);
    });
  });
}

void FlightRecording::use(std::unique_ptr<log::Recorder> recorder,
                          std::optional<log::RecordingConfig> config) {
  std::erase_if(closing_, [](const Closing& each) { return each.is_under_way.expired(); });
  if (is_on()) {
    const auto old = std::make_shared<std::unique_ptr<log::Recorder>>(std::move(recorder_));
    closing_.push_back({old, std::jthread([old] { old->reset(); })});
  }
  recorder_ = std::move(recorder);
  config_ = std::move(config);
  if (is_on()) recorder_->set_armed(armed_systems_.any());
}

std::optional<log::RecordingStatus> FlightRecording::status() const {
  if (!is_on()) return std::nullopt;
  return recorder_->status();
}

void FlightRecording::write(wire::Frame frame) {
  const bool was_armed = armed_systems_.any();
  const std::uint32_t system = frame.source().system;
  if (const auto heartbeat = frame.as<msg::Heartbeat>();
      heartbeat && heartbeat->autopilot != msg::MavAutopilot::invalid &&
      heartbeat->type != msg::MavType::gcs &&
      (followed_system_ == 0 || followed_system_ == system)) {
    armed_systems_[system] = has(heartbeat->base_mode, msg::MavModeFlag::safety_armed);
  }
  // The heartbeats that begin and end a flight both belong to its file.
  const bool is_armed = armed_systems_.any();
  if (is_armed && !was_armed) recorder_->set_armed(true);
  recorder_->write(frame, loop_.wall_time());
  if (was_armed && !is_armed) recorder_->set_armed(false);
}

}  // namespace mavloom::node
