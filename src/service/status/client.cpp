#include "mavloom/service/status/client.hpp"

#include <utility>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/service/events/text_and_event_client.hpp"
#include "service/command/preparation.hpp"

namespace mavloom::service {
namespace {

std::vector<wire::MessageId> status_messages() {
  const auto tracked = autopilot::StatusTracker::messages();
  return {tracked.begin(), tracked.end()};
}

bool may_be_asked(const Host& host, const RemoteComponent& vehicle) {
  return !vehicle.is_high_latency && static_cast<bool>(host.check_peer(vehicle.peer));
}

std::vector<StreamNeed> needs_of(const Host& host, const RemoteComponent& vehicle,
                                 double motion_hz) {
  std::vector<StreamNeed> needs;
  if (!may_be_asked(host, vehicle)) return needs;
  for (const auto& [id, hz] : autopilot::status_streams(vehicle.heartbeat, motion_hz))
    needs.push_back({id, hz});
  return needs;
}

}  // namespace

class StatusClient::Follower final : public Service {
 public:
  Follower(Host& host, const RemoteComponent& found, StatusOptions options)
      : Service(host, status_messages()),
        vehicle(found),
        tracker(std::make_shared<autopilot::StatusTracker>(found.peer.address)),
        streams(host, found.peer, needs_of(host, found, options.motion_hz)),
        on_text_(std::move(options.on_text)) {
    if (found.report) {
      tracker->take(*found.report, found.last_heard);
    } else if (found.has_described_itself) {
      tracker->take(found.heartbeat, found.last_heard);
    }
    if (!may_be_asked(host, found)) return;
    identification = identify_firmware(host, found.peer, found.heartbeat,
                                       {[this](const Outcome<Identification>& told) {
                                         if (told) tracker->set_firmware(told.value.firmware);
                                       }},
                                       Asking::quietly);
    TextAndEventHandlers handlers;
    handlers.on_text = [this](const StatusText& said) { add_text(said.severity, said.text); };
    handlers.on_event = [this](const autopilot::InterpretedEvent& said) {
      const auto severity = autopilot::severity_of(said.event);
      if (said.is_news && !said.is_for_some_modes && severity) add_text(*severity, said.text);
    };
    texts_.emplace(host, found.peer, std::move(handlers), options.earlier_texts);
  }
  ~Follower() override { identification.abandon(); }

  using Service::host;

  RemoteComponent vehicle;
  std::shared_ptr<autopilot::StatusTracker> tracker;
  std::shared_ptr<ModeOrder> latest_order = std::make_shared<ModeOrder>();
  StreamKeeper streams;
  Operation identification;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override {
    if (from.address != vehicle.peer.address) return;
    tracker->take(frame, now());
    if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
      vehicle.heartbeat = *heartbeat;
      vehicle.last_heard = now();
    }
  }

  void add_text(msg::MavSeverity severity, std::string_view text) {
    tracker->add_text(severity, text, now());
    if (on_text_) on_text_({severity, base::printable(base::trim(text))});
  }

  std::function<void(const autopilot::VehicleText&)> on_text_;
  std::optional<TextAndEventClient> texts_;
};

StatusClient::StatusClient(Host& host, const RemoteComponent& vehicle, StatusOptions options)
    : follower_(std::make_unique<Follower>(host, vehicle, std::move(options))) {}
StatusClient::~StatusClient() = default;

Host& StatusClient::host() const { return follower_->host(); }
RemoteComponent StatusClient::vehicle() const { return follower_->vehicle; }
autopilot::VehicleStatus StatusClient::status() const {
  return follower_->tracker->status(host().now());
}
std::shared_ptr<const autopilot::StatusTracker> StatusClient::tracker() const {
  return follower_->tracker;
}
std::shared_ptr<ModeOrder> StatusClient::latest_order() const { return follower_->latest_order; }

bool StatusClient::is_complete() const {
  return follower_->streams.has_tried_all() && !follower_->identification.is_running();
}

void StatusClient::need(const StreamNeed& need) {
  if (may_be_asked(host(), follower_->vehicle)) follower_->streams.need(need);
}

}  // namespace mavloom::service
