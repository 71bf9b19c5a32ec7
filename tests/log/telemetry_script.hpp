#pragma once

#include <cstdint>
#include <string>

#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/pack.hpp"
#include "reading.hpp"

namespace mavloom::log {

/// Writes the same frames as a tlog and as a raw capture.
struct TelemetryScript {
  static constexpr std::int64_t start_us = 1'700'000'000'000'000;

  template <class Message>
  void add(const Message& message, wire::Address source = {1, 1}) {
    const wire::FrameBuffer buffer = wire::pack({source}, message);
    append_tlog_record(tlog, buffer.frame(), WallTime(std::chrono::microseconds(now_us)));
    raw += as_text(buffer.bytes());
  }

  void add_heartbeat() {
    add(msg::Heartbeat{.type = msg::MavType::quadrotor,
                       .autopilot = msg::MavAutopilot::ardupilotmega});
  }

  /// Adds ATTITUDE at 10 Hz.
  void fly(std::uint32_t from_ms, std::uint32_t to_ms) {
    for (std::uint32_t ms = from_ms; ms < to_ms; ms += 100, now_us += 100'000)
      add(msg::Attitude{.time_boot_ms = ms, .roll = 0.5F});
  }

  std::int64_t now_us = start_us;
  std::string tlog;
  std::string raw;
};

}  // namespace mavloom::log
