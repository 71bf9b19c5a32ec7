#include <chrono>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/cli/replay_failure.hpp"
#include "app/cli/web_option.hpp"
#include "app/commands/link/inspect_log.hpp"
#include "app/commands/link/inspect_ports.hpp"
#include "app/commands/link/inspect_session.hpp"
#include "app/terminal/snapshot_text.hpp"
#include "app/terminal/view.hpp"
#include "mavloom/monitor/monitor.hpp"

namespace mavloom::app {
namespace {

constexpr Duration snapshot_period = std::chrono::milliseconds(250);
constexpr unsigned snapshots_per_plain_table = 4;

Result<monitor::Snapshot> snapshot_of_log(const std::string& path, const dialect::Dialect& dialect,
                                          std::optional<Duration> limit) {
  monitor::Monitor monitor(dialect);
  monitor::LinkTotals totals;
  Instant next_sample;
  const auto observe = [&](const LoggedArrival& arrival) {
    if (arrival.time >= next_sample) {
      monitor.sample(totals, arrival.time);
      next_sample = arrival.time + snapshot_period;
    }
    totals.rx_bytes += arrival.bytes;
    if (!arrival.frame) {
      ++totals.parse_errors;
    } else if (arrival.is_other_dialect) {
      monitor.observe_unreadable(*arrival.frame, arrival.time);
    } else {
      monitor.observe(*arrival.frame, arrival.time);
    }
  };
  return read_arrivals(path, dialect, limit, observe).map([&](Instant end) {
    monitor::Snapshot snapshot = monitor.snapshot(totals, end);
    snapshot.link = path;
    return snapshot;
  });
}

class Inspect final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("LINK|FILE", "", options_.sources,
                    "Links to watch, or a tlog. With neither, lists the serial ports");
    options_.declare(arguments);
    web_.declare(arguments);
  }

  Outcome run() override {
    if (const Result<> checked = web_.check(); !checked) return wrong_usage(checked.error());
    if (options_.sources.empty()) return outcome_of(print_serial_ports(options_.json));
    const Result<bool> is_log = options_.is_log();
    if (!is_log) return wrong_usage(is_log.error());
    const Result<dialect::Dialect> dialect = options_.dialect.load();
    if (!dialect) return failed(dialect.error());
    if (*is_log && !web_.given()) return outcome_of(show_log(*dialect));
    // The page is live, so it shows a log by replaying it.
    if (*is_log) options_.sources.front() = "file:" + options_.sources.front() + "?ground";

    Result<std::vector<node::LinkConfig>> links = options_.links(*dialect);
    if (!links) return wrong_usage(links.error());
    return outcome_of(show_links(std::move(*links), *dialect));
  }

 private:
  static Outcome outcome_of(const Result<>& result) {
    return result ? done() : failed(result.error());
  }

  Result<> show_log(const dialect::Dialect& dialect) const {
    return snapshot_of_log(options_.sources.front(), dialect, options_.duration())
        .and_then([&](const monitor::Snapshot& snapshot) {
          return print(options_.json ? to_json(snapshot) + '\n'
                                     : snapshot_text(snapshot, TableText::Rate::mean));
        });
  }

  Result<> show_links(std::vector<node::LinkConfig> links, const dialect::Dialect& dialect) {
    node::EventLoop loop;
    std::optional<ViewThread> view;
    // The links close, and the heartbeat stops, before anything waits for the output.
    Result<std::vector<monitor::Snapshot>> last = watch(loop, view, std::move(links), dialect);
    if (!last) return fail(last.error());
    const auto check = [&]() -> Result<> {
      if (is_cut_short_)
        return fail(ErrorCode::cancelled,
                    "interrupted before the end, so the readings are of a part");
      return has_timed_out_ ? check_any_was_read(*last) : Result<>();
    };
    if (view) {
      view->show({*last});
      return view->finish().and_then(check);
    }
    std::string lines;
    for (const monitor::Snapshot& snapshot : *last) lines += to_json(snapshot) + '\n';
    return print(lines).and_then(check);
  }

  Result<std::vector<monitor::Snapshot>> watch(node::EventLoop& loop,
                                               std::optional<ViewThread>& view,
                                               std::vector<node::LinkConfig> links,
                                               const dialect::Dialect& dialect) {
    const bool uses_screen = !options_.json && has_screen();
    std::string latest_notice;
    ListenSession session(loop, dialect, {.always = true}, [&](const node::Notice& notice) {
      if (!uses_screen || !view) say_notice(notice);
      if (notice.level != node::Notice::Level::debug) latest_notice = notice.text;
    });
    if (Result<> opened = session.open(std::move(links), options_); !opened) {
      return fail(opened.error());
    }
    const auto site = web_.start(session.hub(), &session.watch());
    if (!site) return fail(site.error());
    const std::string opening_notice = latest_notice;
    if (*site) latest_notice = "web: " + (*site)->url();

    const auto stop = [&loop] { loop.stop(); };
    if (uses_screen) {
      const auto resume = [&loop, &session] {
        loop.post([&session] { session.watch().resume(); });
      };
      view.emplace([resume](Mailbox& mailbox) { return run_screen_view(mailbox, resume); }, stop);
    } else {
      if (options_.json || !*site) session.stop_when_finished();
      if (!options_.json) view.emplace(run_plain_view, stop);
    }

    unsigned ticks = 0;
    const node::Subscription ticking = loop.every(snapshot_period, [&] {
      Scene scene{session.snapshots(), ticks < opening_ticks ? opening_notice : latest_notice};
      const bool is_due = uses_screen || (ticks != 0 && ticks % snapshots_per_plain_table == 0);
      if (view && is_due) view->show(std::move(scene));
      ++ticks;
    });
    // Taken in its turn, so that a late wake-up does not count the next second's heartbeat.
    std::vector<monitor::Snapshot> last;
    const node::Subscription end = loop.after(options_.duration().value_or(Duration::max()), [&] {
      last = session.snapshots();
      has_timed_out_ = true;
      loop.stop();
    });
    ReplayFailure replays(session.hub());
    loop.run();
    if (const Result<> whole = replays.check(); !whole) return fail(whole.error());
    is_cut_short_ = session.is_interrupted() && options_.seconds.has_value();
    if (!has_timed_out_) last = session.snapshots();
    return last;
  }

  // How long the screen keeps what was said of the heartbeat.
  static constexpr unsigned opening_ticks = 20;

  ListenOptions options_;
  WebOption web_;
  bool has_timed_out_ = false;
  bool is_cut_short_ = false;
};

}  // namespace

std::unique_ptr<Command> make_inspect() { return std::make_unique<Inspect>(); }

}  // namespace mavloom::app
