#include "mavloom/service/drone_id/exchange.hpp"

#include <algorithm>

#include "base/silence.hpp"
#include "mavloom/messages/open_drone_id_system_update.hpp"
#include "mavloom/service/host.hpp"
#include "service/messaging.hpp"

namespace mavloom::service::drone_id {
namespace {

constexpr Duration name_period = std::chrono::seconds(3);
constexpr Duration position_period = std::chrono::seconds(1);

// This is also the grace period for a program that sets a position each second, a little late.
constexpr Duration shortest_period = std::chrono::milliseconds(250);

}  // namespace

Sender::Sender(Host& host, const Peer& to) : Service(host, {}), to_(to) {}

template <class Name>
Result<> Sender::set_name(Kind kind, const Name& name) {
  return to_message(name).map([&](const auto& message) {
    fill(kind, [packet = Packet(addressed(message, to_))](bool) { return packet; });
  });
}

Result<> Sender::set(const BasicId& basic) { return set_name(basic_kind, basic); }
Result<> Sender::set(const SelfId& self) { return set_name(self_kind, self); }
Result<> Sender::set(const OperatorId& operator_id) { return set_name(operator_kind, operator_id); }

void Sender::set(const Location& location) {
  fill(location_kind, [this, location](bool is_fresh) {
    return addressed(to_message(is_fresh ? location : Location{location.status}), to_);
  });
}

void Sender::set(const System& system) {
  fill(system_kind, [this, system](bool is_fresh) {
    System sent = system;
    if (!is_fresh || !sent.time) sent.time = host().wall_time();
    if (!is_fresh && sent.operator_location_type == msg::MavOdidOperatorLocationType::live_gnss) {
      sent.operator_position.reset();
      sent.operator_altitude.reset();
    }
    return addressed(to_message(sent), to_);
  });
}

void Sender::fill(Kind kind, std::function<Packet(bool)> make) {
  Slot& slot = slots_[kind];
  slot = {std::move(make), slot.sent + shortest_period, slot.sent, true};
  reschedule();
}

Instant Sender::deadline() const { return std::ranges::min_element(slots_, {}, &Slot::due)->due; }

void Sender::on_deadline() {
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    Slot& slot = slots_[kind];
    if (slot.due > now()) continue;
    const bool was_fresh = std::exchange(slot.is_fresh, false);
    send(to_.channel, slot.make(was_fresh));
    slot.sent = now();
    const Duration grace = was_fresh ? shortest_period : Duration{};
    slot.due = now() + (kind < location_kind ? name_period : position_period + grace);
  }
}

Receiver::Receiver(Host& host, std::function<void(const AircraftReport&)> on_report)
    : Service(host,
              ids_of<msg::OpenDroneIdBasicId, msg::OpenDroneIdSelfId, msg::OpenDroneIdOperatorId,
                     msg::OpenDroneIdLocation, msg::OpenDroneIdSystem, msg::OpenDroneIdSystemUpdate,
                     msg::OpenDroneIdArmStatus>()),
      on_report_(std::move(on_report)) {}

void Receiver::on_frame(wire::Frame frame, const Peer& from) {
  AircraftReport* report = nullptr;
  const auto take = [&](const auto& message, auto member) {
    if (!message) return;
    report = &report_on(from.address, message->id_or_mac);
    report->*member = from_message(*message);
  };
  take(frame.as<msg::OpenDroneIdLocation>(), &AircraftReport::location);
  if (report != nullptr) report->location_heard = now();
  take(frame.as<msg::OpenDroneIdBasicId>(), &AircraftReport::basic);
  take(frame.as<msg::OpenDroneIdSelfId>(), &AircraftReport::self);
  take(frame.as<msg::OpenDroneIdOperatorId>(), &AircraftReport::operator_id);
  take(frame.as<msg::OpenDroneIdSystem>(), &AircraftReport::system);
  if (const auto status = frame.as<msg::OpenDroneIdArmStatus>()) {
    report = &report_on(from.address, {});
    report->arm_status = status;
  }
  if (const auto update = frame.as<msg::OpenDroneIdSystemUpdate>()) {
    report = &report_on(from.address, {});
    msg::OpenDroneIdSystem system = to_message(report->system.value_or(System{}));
    system.operator_latitude = update->operator_latitude;
    system.operator_longitude = update->operator_longitude;
    system.operator_altitude_geo = update->operator_altitude_geo;
    system.timestamp = update->timestamp;
    report->system = from_message(system);
  }
  if (report != nullptr) on_report_(*report);
}

AircraftReport& Receiver::report_on(wire::Address source, const IdOrMac& id_or_mac) {
  if (reports_.size() == max_aircraft && !reports_.contains({source, id_or_mac})) {
    static_assert(live_for == base::live_for);
    const auto quietest =
        base::longest_silent(reports_, now(), [](auto& entry) { return entry.second.last_heard; });
    if (quietest == reports_.end())
      return unremembered_ = {.source = source, .id_or_mac = id_or_mac, .last_heard = now()};
    reports_.erase(quietest);
  }
  AircraftReport& report =
      reports_.try_emplace({source, id_or_mac}, AircraftReport{source, id_or_mac}).first->second;
  report.last_heard = now();
  return report;
}

}  // namespace mavloom::service::drone_id
