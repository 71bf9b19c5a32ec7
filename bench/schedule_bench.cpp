// schedule_bench [SECONDS]: what a slow link delivers. All runs in virtual time but the last part,
// which takes SECONDS (10) on a real pty.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <deque>
#include <thread>

#include "base/file.hpp"
#include "base/text.hpp"
#include "mavloom/messages/system_time.hpp"
#include "mavloom/schedule/scheduler.hpp"
#include "mavloom/wire/pack.hpp"
#include "schedule_scenarios.hpp"

namespace mavloom::bench {
namespace {

using Clock = std::chrono::steady_clock;

void report_starved_link() {
  const StarvedLink link = starve_link();
  const Reception& seen = link.seen;
  fmt::print("A vehicle at 57,600 baud, with a budget of 5,760 B/s\n");
  fmt::print("  acks                 {} of {}, 95% within {:.1f} ms\n", seen.ack_delays.size(),
             seen.commands, percentile(seen.ack_delays, 0.95));
  fmt::print("  attitude             {:.1f} ms old at the median\n",
             percentile(seen.attitude_ages, 0.5));
  fmt::print("  heartbeats           at most {:.1f} ms after their time\n",
             percentile(seen.heartbeat_delays, 1));
  fmt::print("  streams              within {:.1f}% of their fair share\n",
             100 * link.worst_unfairness);
  fmt::print("  link                 {:.1f}% full\n", 100 * link.fullness);
}

void report_radio() {
  constexpr int runs = 20;
  std::vector<RadioSpell> worst = steer_by_radio();
  for (int run = 1; run < runs; ++run) {
    const std::vector<RadioSpell> spells = steer_by_radio(run * 47ms);
    for (std::size_t i = 0; i < spells.size(); ++i) {
      worst[i].use = std::min(worst[i].use, spells[i].use);
      worst[i].overflowed = std::max(worst[i].overflowed, spells[i].overflowed);
      worst[i].seconds_overflowing =
          std::max(worst[i].seconds_overflowing, spells[i].seconds_overflowing);
      worst[i].attitude_age = std::max(worst[i].attitude_age, spells[i].attitude_age);
    }
  }
  fmt::print("The same through a radio, with no budget: the worst of {} runs\n", runs);
  for (const RadioSpell& spell : worst) {
    fmt::print(
        "  carrying {:4.0f} B/s    overflows for {} s; after 10 s {:.1f}% used, {} bytes overflow, "
        "attitude {:.0f} ms old\n",
        spell.capacity, spell.seconds_overflowing, 100 * spell.use, spell.overflowed,
        spell.attitude_age);
  }
}

void report_cost() {
  fmt::print("A turn of the scheduler, for one stream at 200 Hz beside others at 0.1 Hz\n");
  for (const int others : {0, 100, 1000}) {
    std::deque<schedule::Stream> streams(others + 1);
    schedule::Scheduler scheduler({.budget = 1e6});
    Instant now;
    for (auto& each : streams) {
      scheduler.set(each, {.interval = &each == &streams.front() ? 5ms : 10s}, now);
    }
    const auto start = Clock::now();
    int turns = 0;
    for (; turns < 1'000'000; now = scheduler.deadline()) {
      scheduler.begin_pass(now);
      for (; const auto turn = scheduler.next(now); ++turns) scheduler.sent(*turn, 40);
    }
    fmt::print("  {:4} others          {:.0f} ns\n", others,
               1e9 * to_seconds(Clock::now() - start) / turns);
  }
}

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

void report_pty(int seconds) {
  const base::Descriptor pty(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
  if (!pty || grantpt(pty.get()) != 0 || unlockpt(pty.get()) != 0) {
    throw std::runtime_error("no pty: " + base::system_error_text(errno));
  }
  node::EventLoop router_loop;
  node::Hub router(router_loop);
  const node::LinkId input = must(router.add_link("udpin:127.0.0.1:0"));
  must(router.add_link(fmt::format("serial:{}:57600?budget=2000", ptsname(pty.get()))));
  router_loop.run_for(50ms);

  node::EventLoop loop;
  node::Hub source(loop);
  must(source.add_link(fmt::format("udpout:127.0.0.1:{}", router.statistics(input)->local_port)));
  node::Component autopilot = source.attach({1, 1}, {});
  loop.run_for(50ms);
  std::thread routing([&] { router_loop.run(); });

  SlowReader reader(pty.get());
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
  loop.run_for(seconds * 1s + 200ms);
  router_loop.stop();
  routing.join();

  Reception& seen = reader.seen;
  fmt::print("A router offered 20,000 B/s for a pty that takes 2,000, with a budget of 2,000\n");
  fmt::print("  acks                 {} of {}, all within {:.1f} ms\n", seen.ack_delays.size(),
             seconds, percentile(seen.ack_delays, 1));
  fmt::print("  heartbeats           {} of {}\n", seen.frames[0], seconds);
  fmt::print("  telemetry            {:.1f} ms old at the median, {:.1f} at most\n",
             percentile(seen.attitude_ages, 0.5), percentile(seen.attitude_ages, 1));
  fmt::print("  link                 {:.0f} bytes, {} of them outside whole frames\n", seen.bytes,
             reader.parser.counters().skipped_bytes);
}

}  // namespace
}  // namespace mavloom::bench

int main(int argc, char** argv) try {
  using namespace mavloom;
  const auto seconds = bench::must(base::integer_between(argc > 1 ? argv[1] : "10", 1, 3600));
  bench::report_starved_link();
  bench::report_radio();
  fmt::print("Rates from 0.1 to 200 Hz, with room to spare: within {:.2f}%\n",
             100 * bench::worst_rate_error());
  bench::report_cost();
  bench::report_pty(static_cast<int>(seconds));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
