#include "radio_flight.hpp"

#include <algorithm>
#include <vector>

#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/radio_status.hpp"

namespace mavloom::test {
namespace {

using namespace std::chrono_literals;
using Side = schedule::RadioModel::Side;

constexpr Duration flight_tick = 5ms;
constexpr std::size_t autopilot_buffer = 512;

const dialect::Message& definition_of(std::string_view message) {
  return *dialect::Dialect::builtin().message(message);
}

}  // namespace

RadioFlight::RadioFlight(const schedule::RadioSettings& settings,
                         const monitor::DoctorOptions& options)
    : radio(settings), doctor(dialect::Dialect::builtin(), options) {}

void RadioFlight::stream(std::string_view message, double hz) {
  streams_[definition_of(message).name] = {from_seconds(1 / hz), now};
}

void RadioFlight::request(std::string_view message, double hz, wire::Address station) {
  stream(message, hz);
  const msg::CommandLong command{.target_system = 1,
                                 .target_component = 1,
                                 .command = msg::MavCmd::set_message_interval,
                                 .param1 = static_cast<float>(definition_of(message).spec.id),
                                 .param2 = static_cast<float>(1e6 / hz)};
  doctor.observe_sent(wire::pack({station}, command).frame(), now);
}

void RadioFlight::request_all(double hz, wire::Address station) {
  for (const char* name : {"ATTITUDE", "GLOBAL_POSITION_INT", "VFR_HUD", "SYS_STATUS", "RAW_IMU"}) {
    request(name, hz, station);
  }
}

wire::FrameBuffer RadioFlight::make(std::string_view message) {
  const dialect::Message& definition = definition_of(message);
  std::vector<std::uint8_t> payload(definition.spec.full_length, 1);
  if (const dialect::Field* clock = definition.field("time_boot_ms")) {
    (void)clock->set_integer(payload, (now - booted) / 1ms);
  }
  return autopilot.pack(definition.spec, payload);
}

bool RadioFlight::send_down(wire::Bytes frame) {
  if (!radio.write(Side::air, frame, now)) return false;
  if (is_doctor_aboard) {
    const wire::MessageSpec* spec =
        wire::builtin_messages().find(wire::Frame(frame.data(), nullptr).id());
    doctor.observe({frame.data(), spec}, now);
  }
  return true;
}

void RadioFlight::send_streams() {
  const auto has_room = [&] { return radio.driver_bytes(Side::air, now) < autopilot_buffer; };
  if (owes_heartbeat_ && has_room()) {
    owes_heartbeat_ = false;
    send_down(autopilot
                  .pack(msg::Heartbeat{.type = msg::MavType::quadrotor,
                                       .autopilot = msg::MavAutopilot::ardupilotmega})
                  .bytes());
  }
  while (!streams_.empty() && has_room()) {
    auto& [name, stream] =
        *std::ranges::min_element(streams_, {}, [](const auto& entry) { return entry.second.due; });
    if (stream.due > now) return;
    send_down(make(name).bytes());
    stream.due = std::max(stream.due, now - flight_tick) + stream.interval + slowdown_;
  }
}

void RadioFlight::read_air_side() {
  air_parser_.feed(radio.read(Side::air, now), [&](wire::Frame frame) {
    if (is_doctor_aboard) doctor.observe(frame, now);
    const auto report = frame.as<msg::RadioStatus>();
    if (!report || !obeys_radio) return;
    if (report->txbuf < 50) slowdown_ += report->txbuf < 20 ? 60ms : 20ms;
    if (report->txbuf > 90) slowdown_ = std::max<Duration>(slowdown_ - 20ms, 0ms);
  });
}

void RadioFlight::read_ground_side() {
  const wire::Bytes bytes = radio.read(Side::ground, now);
  if (is_doctor_aboard) return;
  const wire::ParserCounters before = ground_parser_.counters();
  ground_parser_.feed(bytes, [&](wire::Frame frame) {
    if (passes(frame)) doctor.observe(frame, now);
  });
  const wire::ParserCounters& after = ground_parser_.counters();
  if (after.skipped_bytes != before.skipped_bytes) {
    doctor.observe_damage(after.skipped_bytes - before.skipped_bytes,
                          after.errors() - before.errors(), now);
  }
}

void RadioFlight::run(Duration duration) {
  for (const Instant end = now + duration; now < end; now += flight_tick) {
    if (now >= next_heartbeat_) {
      next_heartbeat_ += 1s;
      owes_heartbeat_ = true;
      const wire::FrameBuffer beat = station_.pack(
          msg::Heartbeat{.type = msg::MavType::gcs, .autopilot = msg::MavAutopilot::invalid});
      radio.write(Side::ground, beat.bytes(), now);
      if (!is_doctor_aboard) doctor.observe_sent(beat.frame(), now);
    }
    if (is_powered) send_streams();
    read_air_side();
    read_ground_side();
  }
}

}  // namespace mavloom::test
