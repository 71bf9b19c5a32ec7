#include "mavloom/monitor/doctor.hpp"

#include <fmt/core.h>

#include <chrono>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/cli/replay_failure.hpp"
#include "app/commands/link/inspect_log.hpp"
#include "app/commands/link/inspect_session.hpp"
#include "app/terminal/diagnosis_text.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::app {
namespace {

constexpr Duration default_examination = std::chrono::seconds(15);
constexpr std::size_t report_width = 80;

Result<monitor::Diagnosis> diagnose_log(const std::string& path, const dialect::Dialect& dialect,
                                        const monitor::DoctorOptions& options,
                                        std::optional<Duration> limit) {
  monitor::Doctor doctor(dialect, options);
  const auto observe = [&](const LoggedArrival& arrival) {
    if (!arrival.frame) {
      doctor.observe_damage(arrival.bytes, 1, arrival.time);
    } else if (arrival.is_other_dialect) {
      doctor.observe_other_dialect(*arrival.frame, arrival.time);
    } else {
      doctor.observe(*arrival.frame, arrival.time);
    }
  };
  return read_arrivals(path, dialect, limit, observe).map([&](Instant end) {
    return doctor.diagnose(end);
  });
}

class DoctorCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .custom("LINK|FILE", "", "The link to examine, or a tlog",
                [this](const std::string& text) -> Result<> {
                  listen_.sources = {text};
                  return {};
                })
        .required();
    arguments.integer("--baud", "RATE", baud_, 50, 100'000'000,
                      "The slowest serial line on the way, if it is not the link itself");
    arguments.texts(
        "--rate", "NAME=HZ", rates_,
        "A rate that was asked for, such as ATTITUDE=50 or ALL=4. Repeat it, or use commas");
    listen_.declare(arguments);
    arguments.footer("A link is examined for 15 s, unless --duration says otherwise.");
  }

  Outcome run() override {
    const Result<dialect::Dialect> dialect = listen_.dialect.load();
    if (!dialect) return failed(dialect.error());
    const Result<monitor::DoctorOptions> options = doctor_options(*dialect);
    if (!options) return wrong_usage(options.error());
    const std::string& source = listen_.sources.front();
    if (names_a_log(source)) {
      return report(diagnose_log(source, *dialect, *options, listen_.duration()));
    }
    Result<std::vector<node::LinkConfig>> links = listen_.links(*dialect);
    if (!links) return wrong_usage(links.error());
    Outcome reported = report(diagnose_link(std::move(*links), *dialect, *options));
    if (!is_cut_short_ || reported.status != ExitStatus::done) return reported;
    return failed("interrupted, so the link was examined for less than the whole time");
  }

 private:
  Result<monitor::DoctorOptions> doctor_options(const dialect::Dialect& dialect) const {
    monitor::DoctorOptions options;
    if (baud_ != 0) options.baud = baud_;
    for (const std::string& list : rates_) {
      for (const std::string_view item : base::split(list, ',')) {
        const std::vector<std::string_view> parts =
            base::split(item, item.find('=') == std::string_view::npos ? ':' : '=');
        if (parts.size() != 2)
          return fail(ErrorCode::invalid_argument,
                      fmt::format("--rate: '{}' is not NAME=HZ", item));
        const std::string_view name = base::trim(parts[0]);
        const auto named = node::messages_named(name, &dialect);
        if (!named) return fail(named.error().within("--rate"));
        const Result<double> hz = base::number_between(base::trim(parts[1]), 0.001, 100'000);
        if (!hz) return fail(hz.error().within("--rate"));
        for (const wire::MessageId id : named->ids) {
          (named->is_group ? options.group_rates : options.rates)[id] = *hz;
        }
      }
    }
    return options;
  }

  Result<monitor::Diagnosis> diagnose_link(std::vector<node::LinkConfig> links,
                                           const dialect::Dialect& dialect,
                                           monitor::DoctorOptions options) {
    const Duration duration = listen_.duration().value_or(default_examination);
    options.memory = duration;
    node::EventLoop loop;
    ListenSession session(loop, dialect, {.always = true, .doctor = options}, say_notice);
    if (Result<> opened = session.open(std::move(links), listen_); !opened) {
      return fail(opened.error());
    }
    say(fmt::format("listening for {:g} s", to_seconds(duration)));
    session.stop_when_finished();
    ReplayFailure replays(session.hub());
    loop.run_for(duration);
    is_cut_short_ = session.is_interrupted();
    if (const Result<> whole = replays.check(); !whole) return fail(whole.error());
    const std::vector<monitor::Snapshot> last = session.snapshots();
    return check_any_was_read(last).map([&] { return *last.front().diagnosis; });
  }

  Outcome report(const Result<monitor::Diagnosis>& diagnosis) const {
    if (!diagnosis) return failed(diagnosis.error());
    std::string text;
    for (const std::string& line : listen_.json ? std::vector{to_json(*diagnosis)}
                                                : diagnosis_lines(*diagnosis, report_width)) {
      text += line + '\n';
    }
    const Result<> printed = print(text);
    return printed ? done() : failed(printed.error());
  }

  ListenOptions listen_;
  std::uint32_t baud_ = 0;
  std::vector<std::string> rates_;
  bool is_cut_short_ = false;
};

}  // namespace

std::unique_ptr<Command> make_doctor() { return std::make_unique<DoctorCommand>(); }

}  // namespace mavloom::app
