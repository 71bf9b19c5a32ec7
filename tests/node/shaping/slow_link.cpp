#include "slow_link.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/messages.hpp"
#include "service/ftp/packet.hpp"

namespace mavloom::test {
namespace {

constexpr int vehicle_ticks_a_second = 100;

std::uint32_t milliseconds_at(Instant time) { return time.time_since_epoch() / 1ms; }

}  // namespace

BusyVehicle::BusyVehicle(link::VirtualLoop& loop, const std::string& spelling,
                         BusyVehicleOptions options)
    : loop_(loop),
      options_(options),
      probe_(loop, spelling),
      timer_(loop.make_timer([this] { tick(); })) {
  probe_.on_receive = [this](Probe::Contact& /*contact*/, wire::Bytes bytes) {
    parser_.feed(bytes, [this](wire::Frame frame) { hear(frame); });
  };
  timer_->set(loop.now());
}

void BusyVehicle::send(const wire::FrameBuffer& frame) {
  const auto now = wire::timestamp_from_unix(loop_.wall_time().time_since_epoch().count());
  probe_.send((options_.signs ? signer_.sign(frame.frame(), 0, now) : frame).bytes());
}

// The heartbeat and the position carry the time at which they were sent.
void BusyVehicle::tick() {
  const std::uint32_t now = milliseconds_at(loop_.now());
  if (ticks_ % (vehicle_ticks_a_second / options_.stream_hz) == 0) {
    say(msg::RawImu{.temperature = 1});
    say(msg::ScaledImu2{.temperature = 1});
    say(msg::ScaledPressure{.temperature = 1});
    say(msg::SysStatus{.errors_count4 = 1});
    say(msg::GpsRawInt{.yaw = 1});
    say(msg::NavControllerOutput{.wp_dist = 1});
    say(msg::GlobalPositionInt{.time_boot_ms = now, .hdg = 1});
    say(msg::LocalPositionNed{.vz = 1});
    say(msg::ServoOutputRaw{.servo8_raw = 1});
    say(msg::RcChannels{.rssi = 1});
    say(msg::Attitude{.time_boot_ms = now, .yawspeed = 1});
    say(msg::VfrHud{.throttle = 1});
    say(msg::Vibration{.clipping_2 = 1});
    say(msg::BatteryStatus{.battery_remaining = 1});
  }
  if (ticks_++ % vehicle_ticks_a_second == 0) {
    msg::Heartbeat beat = vehicle_beat;
    beat.custom_mode = now;
    say(beat);
  }
  for (std::size_t i = 0; i < options_.transfer_pace && !transfer_.empty(); ++i) {
    transfer_.front()();
    transfer_.pop_front();
  }
  timer_->set(loop_.now() + 10ms);
}

void BusyVehicle::send_parameter(std::uint16_t index) {
  msg::ParamValue value{.param_value = static_cast<float>(index),
                        .param_type = msg::MavParamType::real32,
                        .param_count = parameter_count,
                        .param_index = index};
  value.param_id = fmt::format("P{}", index);
  say(value);
}

void BusyVehicle::send_parameters() {
  for (std::uint16_t index = 0; index < parameter_count; ++index) {
    transfer_.emplace_back([this, index] { send_parameter(index); });
  }
}

void BusyVehicle::send_log(std::uint32_t offset, std::uint32_t count, std::uint32_t log_size) {
  for (std::uint32_t at = offset; at - offset < count; at += 90) {
    msg::LogData chunk{.id = 1, .ofs = at};
    while (chunk.count < 90 && at + chunk.count < log_size) {
      chunk.data[chunk.count] = file_byte(at + chunk.count);
      ++chunk.count;
    }
    transfer_.emplace_back([this, chunk] { say(chunk); });
    if (chunk.count < 90) break;
  }
}

void BusyVehicle::send_mission() {
  for (std::uint16_t seq = 0; seq < mission_count; ++seq) {
    transfer_.emplace_back(
        [this, seq] { say(msg::MissionItemInt{.seq = seq, .autocontinue = 1}); });
  }
}

void BusyVehicle::hear(wire::Frame frame) {
  if (frame.is<msg::ParamRequestList>()) {
    send_parameters();
  } else if (const auto read = frame.as<msg::ParamRequestRead>()) {
    if (read->param_index >= 0) send_parameter(read->param_index);
  } else if (const auto command = frame.as<msg::CommandLong>()) {
    say(msg::CommandAck{.command = command->command,
                        .result = msg::MavResult::unsupported,
                        .result_param2 = static_cast<int>(milliseconds_at(loop_.now()))});
  } else if (frame.is<msg::LogRequestList>()) {
    say(msg::LogEntry{.id = 1, .num_logs = 1, .last_log_num = 1, .size = file_size});
  } else if (const auto range = frame.as<msg::LogRequestData>()) {
    send_log(range->ofs, range->count);
  } else if (frame.is<msg::FileTransferProtocol>()) {
    serve_file(frame);
  }
}

void BusyVehicle::serve_file(wire::Frame frame) {
  using service::FtpOpcode;
  const service::FtpPacket request = *service::FtpPacket::from(frame);
  const service::Peer client{frame.source()};
  service::FtpPacket reply = request.ack();
  if (request.opcode == FtpOpcode::open_to_read) reply.set_number(file_size);
  if (request.opcode == FtpOpcode::crc32) reply = request.nak(service::FtpError::unknown_command);
  if (request.opcode != FtpOpcode::read && request.opcode != FtpOpcode::burst) {
    return say(reply.to(client));
  }
  if (request.offset >= file_size)
    return say(request.nak(service::FtpError::end_of_file).to(client));
  for (reply.offset = request.offset; reply.offset < file_size; reply.offset += request.size) {
    reply.size = std::min<std::uint32_t>(request.size, file_size - reply.offset);
    reply.data = {};
    for (std::uint32_t i = 0; i < reply.size; ++i) reply.data[i] = file_byte(reply.offset + i);
    if (request.opcode == FtpOpcode::read) return say(reply.to(client));
    reply.burst_complete = reply.offset + reply.size == file_size;
    transfer_.emplace_back([this, message = reply.to(client)] { say(message); });
    ++reply.sequence;
  }
}

void GroundView::on_frame(const node::Crossing& at, wire::Frame frame) {
  if (frame.source() != autopilot) return;
  doctor.observe(frame, at.time);
  if (heartbeat_) heartbeat_age = std::max(heartbeat_age, at.time - *heartbeat_);
  if (position_) position_age = std::max(position_age, at.time - *position_);
  if (const auto beat = frame.as<msg::Heartbeat>()) heartbeat_ = Instant(beat->custom_mode * 1ms);
  if (const auto position = frame.as<msg::GlobalPositionInt>()) {
    position_ = Instant(position->time_boot_ms * 1ms);
  }
  if (const auto ack = frame.as<msg::CommandAck>()) {
    ack_delay = std::max(ack_delay, at.time - Instant(ack->result_param2 * 1ms));
  }
  attitudes += frame.is<msg::Attitude>() ? 1 : 0;
  parameter_values += frame.is<msg::ParamValue>() ? 1 : 0;
}

void SlowLink::start(const Setup& setup) {
  // Each end has a key file of its own, as two machines would.
  const auto key = [&](const std::string& name, bool is_used) {
    return is_used ? "&key=" + folder.write(name, "passphrase=test\n") : "";
  };
  const std::string router_key = key("router.key", setup.router_has_key);
  net.path(7001).set_model({.latency = 10ms, .loss = setup.loss});
  open(far_hub, "udpin:127.0.0.1:7001?name=far" + key("far.key", setup.vehicle.signs));
  open(hub, "tcpin:127.0.0.1:7000?name=vehicle" + router_key);
  open(hub, fmt::format("udpout:127.0.0.1:7001?name=radio&budget={}{}", setup.budget, router_key));
  vehicle.emplace(net, "tcpout:127.0.0.1:7000", setup.vehicle);
  net.run_for(3s);
}

node::Ground& SlowLink::add_station() {
  const auto component = static_cast<std::uint8_t>(50 + stations.size());
  return stations.emplace_back(far_hub, node::GroundOptions{.address = {254, component}});
}

Duration SlowLink::time_until(const std::function<bool()>& is_done) {
  const Instant begun = net.now();
  while (!is_done() && net.now() - begun < 200s) net.run_for(100ms);
  return net.now() - begun;
}

}  // namespace mavloom::test
