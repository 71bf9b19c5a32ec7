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
#include "table.hpp"

namespace mavloom::bench {
namespace {

using Clock = std::chrono::steady_clock;

bool report_starved_link() {
  const StarvedLink link = starve_link();
  const Reception& seen = link.seen;
  print_cells("57,600 baud: acks that arrive",
              fmt::format("{} of {}", seen.ack_delays.size(), seen.commands));
  print_row("57,600 baud: command to ack, 95th percentile", percentile(seen.ack_delays, 0.95),
            "ms");
  print_row("57,600 baud: age of attitude, median", percentile(seen.attitude_ages, 0.5), "ms");
  print_row("57,600 baud: most that a heartbeat is late", percentile(seen.heartbeat_delays, 1),
            "ms");
  print_row("57,600 baud: stream furthest from its fair share", 100 * link.worst_unfairness, "%");
  print_row("57,600 baud: link in use", 100 * link.fullness, "%");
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
  for (const RadioSpell& spell : worst) {
    const std::string radio = fmt::format("A radio of {:.0f} B/s: ", spell.capacity);
    print_row(radio + "overflows end within", spell.seconds_overflowing, "s");
    print_row(radio + "overflow after 10 s", static_cast<double>(spell.overflowed), "B");
    print_row(radio + "link in use", 100 * spell.use, "%");
    print_row(radio + "age of attitude, median", spell.attitude_age, "ms");
  }
  return std::ranges::all_of(worst, &RadioSpell::meets_targets);
}

void report_cost() {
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
    print_row(fmt::format("Schedule a frame beside {} other streams", others),
              1e9 * to_seconds(Clock::now() - start) / turns, "ns");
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
  print_cells("A flooded pty: acks; heartbeats that arrive",
              fmt::format("{}; {} of {}", seen.ack_delays.size(), seen.frames[0], seconds));
  print_row("A flooded pty: slowest ack", percentile(seen.ack_delays, 1), "ms");
  print_row("A flooded pty: age of attitude, median", percentile(seen.attitude_ages, 0.5), "ms");
  print_row("A flooded pty: age of attitude, most", percentile(seen.attitude_ages, 1), "ms");
  print_row("A flooded pty: outside whole frames",
            static_cast<double>(reader.parser.counters().skipped_bytes), "B");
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
  bench::print_row("Worst error of a stream's rate, with room to spare", 100 * rate_error, "%");
  is_met &= rate_error <= 0.01;
  bench::report_cost();
  is_met &= bench::report_pty(static_cast<int>(seconds));
  if (!is_met) std::fputs("schedule_bench: a target is missed\n", stderr);
  return is_met ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
