#pragma once

// A flood into a real pty, for schedule_bench and for the test that runs `route`.

#include <unistd.h>

#include "mavloom/messages/system_time.hpp"
#include "schedule_scenarios.hpp"

namespace mavloom::bench {

/// Takes 2,000 B/s from a pty, as a line would: time in which there was nothing to take is lost.
class SlowReader {
 public:
  explicit SlowReader(int descriptor) : descriptor_(descriptor) {}

  void read_at(double now_ms) {
    std::array<std::uint8_t, 4096> bytes{};
    const auto wanted = std::min(static_cast<std::size_t>((now_ms - time_ms_) * 2), bytes.size());
    const auto count =
        static_cast<std::size_t>(std::max<ssize_t>(::read(descriptor_, bytes.data(), wanted), 0));
    time_ms_ = count < wanted ? now_ms : time_ms_ + static_cast<double>(count) / 2;
    seen.bytes += static_cast<double>(count);
    parser.feed({bytes.data(), count}, [&](wire::Frame frame) {
      ++seen.frames[frame.id()];
      if (const auto ack = frame.as<msg::CommandAck>()) {
        seen.ack_delays.push_back(now_ms - ack->result_param2);
      } else if (const auto attitude = frame.as<msg::Attitude>()) {
        seen.attitude_ages.push_back(now_ms - attitude->time_boot_ms);
      } else if (const auto time = frame.as<msg::SystemTime>()) {
        seen.attitude_ages.push_back(now_ms - time->time_boot_ms);
      }
    });
  }

  Reception seen;
  wire::Parser parser{wire::builtin_messages()};

 private:
  int descriptor_;
  double time_ms_ = 0;
};

/// Offers 20,000 B/s to a router's UDP port, with a heartbeat and an ack each second, while
/// `reader` reads the router's pty.
inline void flood_router(std::uint16_t port, SlowReader& reader, int seconds) {
  node::EventLoop loop;
  node::Hub source(loop);
  must(source.add_link("udpout:127.0.0.1:" + std::to_string(port)));
  node::Component autopilot = source.attach({1, 1}, {});
  loop.run_for(50ms);

  const Instant start = loop.now();
  int step = 0;
  const auto tick = loop.every(1ms, [&] {
    const double now_ms = 1000 * to_seconds(loop.now() - start);
    const auto stamp = static_cast<std::uint32_t>(now_ms);
    for (; step < 500 * seconds && 2 * step <= now_ms; ++step) {
      autopilot.send(msg::Attitude{.time_boot_ms = stamp, .yawspeed = 1});
      if (step % 500 == 0) autopilot.send(msg::Heartbeat{});
      if (step % 500 == 100) autopilot.send(msg::SystemTime{.time_boot_ms = stamp});
      if (step % 500 == 333)
        autopilot.send(msg::CommandAck{.result_param2 = static_cast<int>(stamp)});
    }
    reader.read_at(now_ms);
  });
  loop.run_for(seconds * 1s + 500ms);
}

}  // namespace mavloom::bench
