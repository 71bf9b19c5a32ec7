#pragma once

#include <deque>
#include <vector>

#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/wire/pack.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {

/// A station and a vehicle, with the input between them: it passes, drops, repeats, alters and
/// invents frames. So both sides reach deep states before anything goes wrong.
class Exchange {
  struct Side final : service::Driver {
    Side(Exchange& owner, wire::Address address) : exchange(owner), host(address, *this) {}

    Instant now() const override { return exchange.now_; }
    WallTime wall_time() const override { return WallTime(std::chrono::seconds(1'700'000'000)); }
    void send(service::Channel /*channel*/, const service::Packet& packet) override {
      exchange.on_the_way_.push_back(wire::pack({host.address()}, packet.spec(), packet.payload()));
    }
    void on_offer(service::Channel offered) override {
      if (std::ranges::count(offers, offered) == 0) offers.push_back(offered);
    }
    void on_reschedule() override {}

    Exchange& exchange;
    std::vector<service::Channel> offers;
    service::Host host;
  };

 public:
  explicit Exchange(wire::Bytes bytes) : input_(bytes) {
    const bool is_px4 = input_.byte() % 2 == 0;
    component.peer = {vehicle().address(), channel};
    component.heartbeat.autopilot =
        is_px4 ? msg::MavAutopilot::px4 : msg::MavAutopilot::ardupilotmega;
  }

  service::Host& station() { return station_.host; }
  service::Host& vehicle() { return vehicle_.host; }
  std::uint8_t choice() { return input_.byte(); }

  void run() {
    while (!input_.empty()) {
      const std::uint8_t action = input_.byte();
      if (action % 8 == 7) {
        deliver(input_.frame().frame());
      } else if (action % 8 == 6 || on_the_way_.empty()) {
        pass_time(std::chrono::milliseconds(action * 16));
      } else {
        handle_next(action);
      }
      pull_offers();
    }
  }

  service::RemoteComponent component;

 private:
  static constexpr auto channel = service::Channel{1};

  void handle_next(std::uint8_t action) {
    const wire::FrameBuffer next = on_the_way_.front();
    on_the_way_.pop_front();
    const wire::Frame frame = next.frame();
    if (action % 8 == 3) return;
    if (action % 8 == 4) on_the_way_.push_back(next);
    if (action % 8 != 5) return deliver(frame);
    std::vector<std::uint8_t> payload(frame.payload().begin(), frame.payload().end());
    payload.resize(frame.spec()->full_length);
    std::size_t at = input_.byte();
    for (const std::uint8_t byte : input_.take(1 + action / 8))
      payload[at++ % payload.size()] = byte;
    deliver(wire::pack({frame.source()}, *frame.spec(), payload).frame());
  }

  void deliver(wire::Frame frame) {
    (frame.source() == vehicle().address() ? station() : vehicle()).receive(frame, channel);
  }

  void pass_time(Duration duration) {
    now_ += duration;
    for (Side* side : {&station_, &vehicle_}) {
      if (side->host.deadline() <= now_) side->host.on_deadline();
    }
  }

  void pull_offers() {
    for (Side* side : {&station_, &vehicle_}) {
      for (const service::Channel offered : std::exchange(side->offers, {})) {
        if (const auto packet = side->host.pull(offered)) {
          side->send(offered, *packet);
          side->on_offer(offered);
        }
      }
    }
  }

  Input input_;
  Instant now_{std::chrono::hours(1)};
  std::deque<wire::FrameBuffer> on_the_way_;
  Side station_{*this, {255, 190}};
  Side vehicle_{*this, {1, 1}};
};

}  // namespace mavloom::fuzz
