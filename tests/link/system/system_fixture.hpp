#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <ctime>
#include <memory>
#include <string>

#include "link/system_loop.hpp"
#include "support/probe.hpp"
#include "support/sockets.hpp"

namespace mavloom::link {

/// Why a link cannot be opened, or nothing if it can.
inline std::string refusal_of(Loop& loop, const TransportConfig& config) {
  try {
    const test::Probe probe(loop, config, wire::builtin_messages());
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

/// A test on the system's loop.
class OnSystemLoop : public testing::Test {
 protected:
  bool until(const std::function<bool()>& is_done) { return test::run_until(*loop, is_done); }
  bool until_heard(const test::Probe& probe, std::string_view text) {
    return until([&] { return probe.received.size() >= text.size(); }) && probe.text() == text;
  }
  bool until_peers(const test::Probe& probe, std::size_t count) {
    return until([&] { return probe.contacts.size() == count; });
  }
  bool until_state(const test::Probe& probe, State state, std::string_view detail = "") {
    return until([&] {
      return probe.is(state) && probe.changes.back().detail.find(detail) != std::string::npos;
    });
  }

  /// Runs for `duration` with no timer but the one that ends it.
  void run_for(Duration duration) {
    const auto timer = loop->make_timer([this] { loop->stop(); });
    timer->set(loop->now() + duration);
    loop->run();
  }
  void turn() { run_for({}); }

  /// Whether the loop, left alone, works for more than a small part of the time.
  bool spins() {
    const std::clock_t before = std::clock();
    run_for(std::chrono::milliseconds(150));
    return std::clock() - before > CLOCKS_PER_SEC / 50;
  }

  static TransportConfig config_of(std::string_view prefix, std::uint16_t port) {
    return parse_transport(fmt::format("{}:{}", prefix, port)).value();
  }

  /// Stands for a frame: `size` bytes that tell its number.
  static std::string numbered(std::size_t number, std::size_t size = 100) {
    return fmt::format("<{:.>{}}>", number, size - 2);
  }

  std::unique_ptr<Loop> loop =
      make_system_loop({.portable = std::getenv("MAVLOOM_TEST_PORTABLE") != nullptr});
};

}  // namespace mavloom::link
