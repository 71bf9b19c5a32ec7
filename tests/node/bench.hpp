#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <map>

#include "link/virtual_loop.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/node/hub.hpp"
#include "node/internals.hpp"
#include "support/frames.hpp"
#include "support/probe.hpp"

namespace mavloom::test {

using namespace std::chrono_literals;
using route::DropReason;

inline constexpr wire::Address autopilot{1, 1};
inline constexpr wire::Address station{255, 190};
inline constexpr msg::Heartbeat vehicle_beat{.type = msg::MavType::quadrotor,
                                             .autopilot = msg::MavAutopilot::ardupilotmega};
inline constexpr msg::Heartbeat station_beat{.type = msg::MavType::gcs,
                                             .autopilot = msg::MavAutopilot::invalid};

inline msg::CommandLong command_to(wire::Address target) {
  return {.target_system = static_cast<std::uint8_t>(target.system),
          .target_component = target.component,
          .command = msg::MavCmd::component_arm_disarm};
}

/// A program at the far end of a link.
class FarEnd {
 public:
  FarEnd(link::VirtualLoop& loop, std::string_view spelling) : probe(loop, spelling) {
    loop.run_for(1ms);
  }

  template <wire::TypedMessage T>
  wire::FrameBuffer say(const T& message, wire::Address source) {
    const wire::FrameBuffer frame = frame_of(message, source, sequences_[source]++);
    probe.send(frame.bytes());
    return frame;
  }

  std::vector<wire::FrameBuffer> frames() const {
    std::vector<wire::FrameBuffer> found;
    wire::Parser parser(wire::builtin_messages());
    const auto keep = [&](wire::Frame frame) { found.emplace_back(frame); };
    parser.feed(probe.received, keep);
    parser.pause(wire::Gap::end, keep);
    EXPECT_EQ(parser.counters().skipped_bytes, 0U) << "only whole frames may arrive";
    return found;
  }

  template <wire::TypedMessage T>
  std::vector<T> got() const {
    std::vector<T> messages;
    for (const wire::FrameBuffer& buffer : frames()) {
      if (const auto message = buffer.frame().as<T>()) messages.push_back(*message);
    }
    return messages;
  }

  template <wire::TypedMessage T>
  std::size_t count() const {
    return got<T>().size();
  }

  Probe probe;

 private:
  std::map<wire::Address, std::uint8_t> sequences_;
};

/// A hub in virtual time. Every test ends by checking that its accounts add up.
class HubBench : public testing::Test {
 protected:
  void TearDown() override {
    for (const node::LinkStatistics& link : hub.statistics().links) {
      EXPECT_EQ(link.in.frames, link.parser.frames) << link.name;
      EXPECT_EQ(link.in.frames, link.in.delivered + link.in.dropped()) << link.name;
      EXPECT_EQ(link.out.frames, link.out.delivered + link.out.dropped()) << link.name;
    }
  }

  node::HubOptions noting() {
    return {.on_notice = [this](const node::Notice& notice) { notices.push_back(notice.text); }};
  }

  static void open(node::Hub& on, const std::string& spelling) {
    const auto link = on.add_link(spelling);
    if (!link) throw std::runtime_error(link.error().message);
  }

  FarEnd& far_end(const std::string& spelling) { return far_ends.emplace_back(net, spelling); }

  /// A new link of the hub, named `name`, with one peer that has not spoken yet.
  FarEnd& connect(const std::string& name, const std::string& options = "") {
    const std::string address = "127.0.0.1:" + std::to_string(ports[name] = 6000 + ports.size());
    open(hub, "tcpin:" + address + "?name=" + name + "&" + options);
    return far_end("tcpout:" + address);
  }

  link::VirtualPath& path(const std::string& name) { return net.path(ports.at(name)); }

  node::LinkStatistics statistics(const std::string& name) const {
    for (const node::LinkStatistics& link : hub.statistics().links) {
      if (link.name == name) return link;
    }
    throw std::runtime_error("no link is named " + name);
  }

  std::size_t notices_with(std::string_view text) const {
    return std::ranges::count_if(notices,
                                 [&](const auto& each) { return each.find(text) != each.npos; });
  }

  void settle() { net.run_for(10ms); }

  /// Calls `step` every `period`, `count` times.
  void repeat(int count, Duration period, const std::function<void(int)>& step) {
    for (int i = 0; i < count; ++i) {
      step(i);
      net.run_for(period);
    }
  }

  std::vector<std::string> notices;
  node::EventLoop loop = node::EventLoop::simulated();
  link::VirtualLoop& net = static_cast<link::VirtualLoop&>(node::Internals::driver(loop));
  node::Hub hub{loop, noting()};
  std::deque<FarEnd> far_ends;
  std::map<std::string, std::uint16_t> ports;
};

}  // namespace mavloom::test
