#include "node/recording/flight_stack_log.hpp"

#include <fmt/core.h>

#include "log/recording/stream_recorder.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/address_text.hpp"
#include "node/hub/service_host.hpp"

namespace mavloom::node {
namespace {

using service::LogFormat;

class AutopilotLog final : public FlightStackLog {
 public:
  AutopilotLog(Hub& hub, FlightStackLogConfig config, std::function<void(const Notice&)> on_notice)
      : loop_(hub.loop()),
        config_(std::move(config)),
        on_notice_(std::move(on_notice)),
        services_(hub, config_.address) {}

  Result<> open(std::unique_ptr<log::Disk> disk) {
    const log::RecordingConfig files{.folder = config_.folder,
                                     .min_free_bytes = config_.min_free_bytes,
                                     .max_files = config_.max_files,
                                     .delete_old = true,
                                     .numbered = true};
    const auto relay = [&loop = loop_, weak = std::weak_ptr(self_)](std::string text) {
      loop.post([weak, text = std::move(text)] {
        const bool is_trouble = text.starts_with(log::StreamRecorder::trouble_prefix);
        if (const auto self = weak.lock()) {
          (*self)->notify(is_trouble ? Notice::Level::warning : Notice::Level::info, text);
        }
      });
    };
    auto recorder = log::StreamRecorder::open(files, relay, std::move(disk));
    if (!recorder) return fail(recorder.error());
    recorder_ = std::move(*recorder);
    services_.on_frame = [this](wire::Frame frame, const Crossing& /*at*/) {
      if (const auto heartbeat = frame.as<msg::Heartbeat>()) follow(frame.source(), *heartbeat);
    };
    return {};
  }

  log::RecordingStatus status() const override { return recorder_->status(); }

 private:
  static constexpr Duration rest_after_cut = std::chrono::seconds(10);

  void follow(wire::Address source, const msg::Heartbeat& heartbeat) {
    if (!receiver_) adopt(source, heartbeat);
    if (!receiver_ || source != autopilot_) return;
    const bool is_armed = has(heartbeat.base_mode, msg::MavModeFlag::safety_armed);
    if ((is_armed || !config_.while_armed) && loop_.now() >= rested_at_) {
      receiver_->start();
    } else {
      receiver_->stop();
    }
  }

  void adopt(wire::Address source, const msg::Heartbeat& heartbeat) {
    constexpr std::uint8_t autopilot_component = 1;
    if (source.component != autopilot_component || heartbeat.type == msg::MavType::gcs ||
        heartbeat.autopilot == msg::MavAutopilot::invalid ||
        (config_.system != 0 && source.system != config_.system)) {
      return;
    }
    format_ = config_.format;
    const autopilot::Family family = autopilot::family_of(heartbeat.autopilot);
    if (!format_ && family == autopilot::Family::px4) format_ = LogFormat::ulog;
    if (!format_ && family == autopilot::Family::ardupilot) format_ = LogFormat::dataflash;
    if (!format_) {
      if (std::exchange(has_warned_, true)) return;
      return notify(
          Notice::Level::warning,
          fmt::format("{} is neither PX4 nor ArduPilot: to get its log, name the protocol "
                      "with MavlinkDialect",
                      wire::to_text(source)));
    }
    autopilot_ = source;
    receiver_.emplace(services_.host(), service::Peer{source}, *format_,
                      service::LogStreamHandlers{[this] { recorder_->begin(loop_.wall_time()); },
                                                 [this](wire::Bytes bytes) { write(bytes); },
                                                 [this] { recorder_->end(); },
                                                 [this](std::string_view why) { warn(why); }});
  }

  void write(wire::Bytes bytes) {
    recorder_->write(bytes);
    if (!recorder_->is_cut()) return;
    rested_at_ = loop_.now() + rest_after_cut;
    receiver_->stop();
  }

  void warn(std::string_view trouble) {
    const bool may_be_off = format_ == LogFormat::dataflash && recorder_->status().files == 0;
    notify(Notice::Level::warning,
           fmt::format("{}: {}{}", wire::to_text(autopilot_), trouble,
                       may_be_off ? " (LOG_BACKEND_TYPE must include MAVLink, 2)" : ""));
  }

  void notify(Notice::Level level, std::string text) const {
    if (on_notice_) on_notice_({level, std::move(text), loop_.wall_time()});
  }

  EventLoop& loop_;
  FlightStackLogConfig config_;
  std::function<void(const Notice&)> on_notice_;
  // Notices on their way from the writer's thread hold this weakly, since they may outlive this
  // object.
  std::shared_ptr<AutopilotLog*> self_ = std::make_shared<AutopilotLog*>(this);
  std::unique_ptr<log::StreamRecorder> recorder_;
  ServiceHost services_;
  std::optional<service::LogStreamReceiver> receiver_;
  std::optional<LogFormat> format_;
  wire::Address autopilot_;
  Instant rested_at_{};
  bool has_warned_ = false;
};

}  // namespace

Result<std::unique_ptr<FlightStackLog>> start_flight_stack_log(
    Hub& hub, const FlightStackLogConfig& config, std::function<void(const Notice&)> on_notice,
    std::unique_ptr<log::Disk> disk) {
  auto log = std::make_unique<AutopilotLog>(hub, config, std::move(on_notice));
  if (const auto opened = log->open(std::move(disk)); !opened) return fail(opened.error());
  return log;
}

Result<std::unique_ptr<FlightStackLog>> FlightStackLog::start(
    Hub& hub, const FlightStackLogConfig& config, std::function<void(const Notice&)> on_notice) {
  return start_flight_stack_log(hub, config, std::move(on_notice), log::make_system_disk());
}

}  // namespace mavloom::node
