#include <fmt/core.h>

#include <chrono>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/cli/notices.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "app/cli/web_option.hpp"
#include "app/commands/link/listen_options.hpp"
#include "app/terminal/snapshot_text.hpp"
#include "app/terminal/view.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/node/replay_check.hpp"
#include "mavloom/os/serial_ports.hpp"
#include "mavloom/os/text_screen.hpp"

namespace mavloom::app {
namespace {

constexpr Duration snapshot_period = std::chrono::milliseconds(250);
constexpr unsigned snapshots_per_plain_table = 4;

std::string ports_json(const std::vector<os::SerialPortInfo>& ports) {
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().key("ports").begin_array();
  for (const os::SerialPortInfo& port : ports) {
    json.begin_object().member("device", port.device).member("stable_name", port.stable_name);
    json.member("product", port.product).end_object();
  }
  json.end_array().end_object();
  return text + '\n';
}

Result<> print_serial_ports(bool as_json) {
  const std::vector<os::SerialPortInfo> ports = os::find_serial_ports();
  if (as_json) return print(ports_json(ports));
  std::string text;
  for (const os::SerialPortInfo& port : ports) {
    const std::string line = fmt::format("{:<14} {}  {}", port.device, port.product.value_or(""),
                                         port.stable_name.value_or(""));
    text += base::printable(base::trim(line)) + '\n';
  }
  Result<> printed = print(text);
  say(ports.empty()
          ? "no serial port was found; for a network link, try "
            "`mavloom inspect udpin:127.0.0.1:14550`"
          : fmt::format("to watch one: `mavloom inspect serial:{}:57600`", ports.back().device));
  return printed;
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
    if (options_.sources.empty()) return done_unless(print_serial_ports(options_.json));
    const Result<bool> is_log = options_.is_log();
    if (!is_log) return wrong_usage(is_log.error());
    const Result<dialect::Dialect> dialect = options_.dialect.load();
    if (!dialect) return failed(dialect.error());
    const Result<monitor::DoctorOptions> doctor = options_.doctor_options(*dialect);
    if (!doctor) return wrong_usage(doctor.error());
    doctor_ = *doctor;
    if (*is_log && !web_.given()) {
      if (options_.baud == 0 && options_.rates.empty()) return done_unless(show_log(*dialect));
      return wrong_usage("for a log, give --baud and --rate to `mavloom doctor`, or add --web");
    }
    // The page is live, so it shows a log by replaying it.
    if (*is_log) options_.sources.front() = "file:" + options_.sources.front() + "?ground";

    Result<std::vector<node::LinkConfig>> links = options_.links(*dialect);
    if (!links) return wrong_usage(links.error());
    return done_unless(show_links(std::move(*links), *dialect));
  }

 private:
  Result<> show_log(const dialect::Dialect& dialect) const {
    return node::inspect_tlog(options_.sources.front(), {dialect, options_.duration(), warn})
        .and_then([&](const monitor::Snapshot& snapshot) {
          return print(options_.json ? to_json(snapshot) + '\n'
                                     : snapshot_text(snapshot, TableText::Rate::mean));
        });
  }

  node::InspectorOptions inspector_options(const dialect::Dialect& dialect,
                                           ListenOptions::NoticeHandler on_notice) const {
    node::InspectorOptions inspection = options_.inspector_options(dialect, std::move(on_notice));
    inspection.doctor = doctor_;
    inspection.doctor.memory = node::WatchOptions().doctor.memory;
    if (web_.given()) inspection.max_rows = monitor::max_rows_of_a_fleet;
    return inspection;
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
      return has_timed_out_ ? node::check_any_was_read(*last) : Result<>();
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
    const bool uses_screen = !options_.json && os::TextScreen::is_available();
    std::string latest_notice;
    const auto on_notice = [&](const node::Notice& notice) {
      if (!uses_screen || !view) say_notice(notice);
      if (notice.level != node::Notice::Level::debug) latest_notice = notice.text;
    };
    const StopOnSignal stop_on_signal(loop);
    node::Inspector inspector(loop, inspector_options(dialect, on_notice));
    if (Result<> opened = options_.open(inspector, std::move(links), on_notice); !opened) {
      return fail(opened.error());
    }
    const auto site = web_.start(inspector.hub(), &inspector.watch());
    if (!site) return fail(site.error());
    const std::string opening_notice = latest_notice;
    if (*site) latest_notice = "web: " + (*site)->url();

    const auto stop = [&loop] { loop.stop(); };
    if (uses_screen) {
      const auto resume = [&loop, &inspector] {
        loop.post([&inspector] { inspector.watch().resume(); });
      };
      view.emplace([resume](Mailbox& mailbox) { return run_screen_view(mailbox, resume); }, stop);
    } else {
      if (options_.json || !*site) inspector.stop_when_finished();
      if (!options_.json) view.emplace(run_plain_view, stop);
    }

    unsigned ticks = 0;
    const node::Subscription ticking = loop.every(snapshot_period, [&] {
      ViewContent content{inspector.snapshots(),
                          ticks < opening_ticks ? opening_notice : latest_notice};
      const bool is_due = uses_screen || (ticks != 0 && ticks % snapshots_per_plain_table == 0);
      if (view && is_due) view->show(std::move(content));
      ++ticks;
    });
    // The last snapshot is taken by a timer, so that a late wake-up adds no frames from after the
    // end.
    std::vector<monitor::Snapshot> last;
    const node::Subscription end = loop.after(options_.duration().value_or(Duration::max()), [&] {
      last = inspector.snapshots();
      has_timed_out_ = true;
      loop.stop();
    });
    node::ReplayCheck replays(inspector.hub());
    loop.run();
    if (const Result<> whole = replays.check(); !whole) return fail(whole.error());
    is_cut_short_ = stop_on_signal.has_come() && options_.seconds.has_value();
    if (!has_timed_out_) last = inspector.snapshots();
    return last;
  }

  // For so many snapshots, the screen keeps the notice about our heartbeat.
  static constexpr unsigned opening_ticks = 20;

  ListenOptions options_;
  monitor::DoctorOptions doctor_;
  WebOption web_;
  bool has_timed_out_ = false;
  bool is_cut_short_ = false;
};

}  // namespace

std::unique_ptr<Command> make_inspect() { return std::make_unique<Inspect>(); }

}  // namespace mavloom::app
