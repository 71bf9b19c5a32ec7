#include "sim/link/status_sender.hpp"

#include <string>

#include "mavloom/autopilot/station.hpp"
#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/service/metadata/server.hpp"
#include "sim/board.hpp"
#include "sim/must.hpp"

namespace mavloom::sim {
namespace {

using autopilot::EventList;

// PX4's HEARTBEAT_TIMEOUT_US.
constexpr Duration station_lifetime = std::chrono::milliseconds(2500);
constexpr Duration shortest_report_interval = std::chrono::seconds(1);

EventList make_event_list() {
  std::vector<EventList::Mode> modes;
  modes.reserve(all_modes.size());
  for (const Mode mode : all_modes)
    modes.push_back(
        {custom_mode_of(FlightStack::px4, mode), std::string(name_of(FlightStack::px4, mode))});
  std::vector<EventList::Message> messages;
  for (const Wording& each : wordings()) {
    if (each.event.empty()) continue;
    messages.push_back({std::string(each.event),
                        std::string(each.event_text.empty() ? each.px4.text : each.event_text)});
  }
  std::vector<EventList::Check> checks;
  checks.reserve(check_wordings.size());
  for (const CheckWording& each : check_wordings)
    checks.push_back({std::string(each.event), std::string(each.px4)});
  return {std::move(modes), std::move(messages), std::move(checks)};
}

const EventList& event_list() {
  static const EventList list = make_event_list();
  return list;
}

EventList::Failure failure_of(const Autopilot& autopilot, const CheckWording& failing) {
  EventList::Failure failure{.name = std::string(failing.event)};
  for (const Mode mode : all_modes) {
    const bool stops_flying = autopilot.stops_flying(failing.check, mode);
    if (autopilot.is_armed() ? stops_flying : autopilot.stops_arming(failing.check, mode))
      failure.custom_modes.push_back(custom_mode_of(FlightStack::px4, mode));
    failure.stops_flying |= stops_flying;
  }
  if (failure.custom_modes.size() == all_modes.size()) failure.custom_modes.clear();
  if (failing.check == Check::mission) failure.severity = msg::MavSeverity::info;
  if (failing.check == Check::rc) failure.severity = msg::MavSeverity::warning;
  return failure;
}

}  // namespace

StatusSender::StatusSender(node::Vehicle& vehicle, const Autopilot& autopilot,
                           service::Storage& storage, Instant boot,
                           const std::string& parameter_metadata,
                           std::optional<std::uint64_t> board_id)
    : vehicle_(vehicle),
      autopilot_(autopilot),
      texts_(vehicle.host()),
      next_report_(boot + shortest_report_interval) {
  if (autopilot.is_px4()) {
    serve_events(storage, boot, parameter_metadata);
  } else {
    serve_banner(board_id);
  }
}

void StatusSender::serve_banner(std::optional<std::uint64_t> board_id) {
  const auto send_banner = [this, board_id] {
    texts_.send(msg::MavSeverity::info, ardupilot_banner);
    if (board_id) texts_.send(msg::MavSeverity::info, ardupilot_board_text(*board_id));
    texts_.send(msg::MavSeverity::info, "Frame: QUAD/X");
  };
  listening_ = vehicle_.subscribe<msg::ParamRequestList>(
      [send_banner](const msg::ParamRequestList& /*request*/) { send_banner(); });
  vehicle_.commands().handle(msg::MavCmd::do_send_banner,
                             [send_banner](const service::CommandRequest& request) {
                               request.accept();
                               send_banner();
                             });
}

void StatusSender::serve_events(service::Storage& storage, Instant boot,
                                const std::string& parameter_metadata) {
  events_.emplace(vehicle_.host(), boot);
  must(service::serve_metadata(vehicle_.host(), vehicle_.commands(), storage,
                               {{msg::CompMetadataType::events, event_list().metadata()},
                                {msg::CompMetadataType::parameter, parameter_metadata}}));
  listening_ = vehicle_.subscribe<msg::Heartbeat>(
      [this](const msg::Heartbeat& heartbeat, const service::Peer& from) {
        if (autopilot::counts_as_station(autopilot::Family::px4, from.address.system, heartbeat))
          station_heard_at_ = vehicle_.hub().loop().now();
      });
  vehicle_.commands().handle(msg::MavCmd::run_prearm_checks,
                             [this](const service::CommandRequest& request) {
                               request.accept();
                               send_report();
                             });
}

void StatusSender::send_text(msg::MavSeverity severity, std::string_view text) {
  const bool hears_station =
      station_heard_at_ && vehicle_.hub().loop().now() - *station_heard_at_ < station_lifetime;
  if (hears_station || !autopilot_.is_px4()) texts_.send(severity, text);
}

void StatusSender::send_remark(Remark remark, std::string_view text) {
  const Wording& wording = wording_of(remark);
  if (!events_) return send_text(wording.ardupilot.severity, text);
  // The tab tells a station that an event says the same.
  send_text(wording.px4.severity, std::string(text) + '\t');
  events_->publish(EventList::event(wording.event, wording.px4.severity));
}

void StatusSender::update() {
  if (events_ && vehicle_.hub().loop().now() >= next_report_ && failing_checks() != reported_)
    send_report();
}

std::vector<Check> StatusSender::failing_checks() const {
  std::vector<Check> failing;
  for (const CheckWording& each : check_wordings) {
    if (autopilot_.fails(each.check)) failing.push_back(each.check);
  }
  return failing;
}

void StatusSender::send_report() {
  reported_ = failing_checks();
  next_report_ = vehicle_.hub().loop().now() + shortest_report_interval;
  std::vector<EventList::Failure> failures;
  for (const CheckWording& each : check_wordings) {
    if (autopilot_.fails(each.check)) failures.push_back(failure_of(autopilot_, each));
  }
  if (!events_) return;
  for (const msg::Event& event : event_list().report(failures)) events_->publish(event);
}

}  // namespace mavloom::sim
