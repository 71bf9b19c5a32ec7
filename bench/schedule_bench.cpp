// schedule_bench [SECONDS]: what a slow link delivers. All runs in virtual time but the last part,
// which takes SECONDS (10) on a real pty. The exit status is 1 if a target is missed.
#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <deque>
#include <thread>

#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/schedule/scheduler.hpp"
#include "pty_scenario.hpp"
#include "schedule_scenarios.hpp"

namespace mavloom::bench {
namespace {

using Clock = std::chrono::steady_clock;

bool report_starved_link() {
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
  return link.meets_targets();
}

bool report_radio() {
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
  return std::ranges::all_of(worst, &RadioSpell::meets_targets);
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

bool report_pty(int seconds) {
  const os::Descriptor pty(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
  if (!pty || grantpt(pty.get()) != 0 || unlockpt(pty.get()) != 0) {
    throw std::runtime_error("no pty: " + base::system_error_text(errno));
  }
  node::EventLoop router_loop;
  node::Hub router(router_loop);
  const node::LinkId input = must(router.add_link("udpin:127.0.0.1:0"));
  must(router.add_link(fmt::format("serial:{}:57600?budget=2000", ptsname(pty.get()))));
  router_loop.run_for(50ms);

  const std::uint16_t port = router.statistics(input)->local_port;
  std::thread routing([&] { router_loop.run(); });
  SlowReader reader(pty.get());
  flood_router(port, reader, seconds);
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
  return std::cmp_equal(seen.ack_delays.size(), seconds) && seen.frames[0] == seconds &&
         percentile(seen.ack_delays, 1) <= 150 && percentile(seen.attitude_ages, 1) <= 250 &&
         reader.parser.counters().skipped_bytes == 0;
}

}  // namespace
}  // namespace mavloom::bench

int main(int argc, char** argv) try {
  using namespace mavloom;
  const auto seconds = must(base::integer_between(argc > 1 ? argv[1] : "10", 1, 3600));
  bool is_met = bench::report_starved_link();
  is_met &= bench::report_radio();
  const double rate_error = bench::worst_rate_error();
  fmt::print("Rates from 0.1 to 200 Hz, with room to spare: within {:.2f}%\n", 100 * rate_error);
  is_met &= rate_error <= 0.01;
  bench::report_cost();
  is_met &= bench::report_pty(static_cast<int>(seconds));
  fmt::print("{}\n", is_met ? "Every target is met." : "A target is missed.");
  return is_met ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
