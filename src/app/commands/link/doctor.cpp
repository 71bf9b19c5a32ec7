#include <fmt/core.h>

#include <chrono>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/cli/notices.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "app/commands/link/listen_options.hpp"
#include "mavloom/monitor/diagnosis_text.hpp"
#include "mavloom/node/replay_check.hpp"

namespace mavloom::app {
namespace {

constexpr Duration default_examination = std::chrono::seconds(15);
constexpr std::size_t report_width = 80;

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
    listen_.declare(arguments);
    arguments.footer("A link is examined for 15 s, unless --duration says otherwise.");
  }

  Outcome run() override {
    const Result<dialect::Dialect> dialect = listen_.dialect.load();
    if (!dialect) return failed(dialect.error());
    const Result<monitor::DoctorOptions> options = listen_.doctor_options(*dialect);
    if (!options) return wrong_usage(options.error());
    const std::string& source = listen_.sources.front();
    if (names_a_log(source)) {
      return report(node::diagnose_tlog(source, *options, {*dialect, listen_.duration(), warn}));
    }
    Result<std::vector<node::LinkConfig>> links = listen_.links(*dialect);
    if (!links) return wrong_usage(links.error());
    Outcome reported = report(diagnose_link(std::move(*links), *dialect, *options));
    if (!is_cut_short_ || reported.status != ExitStatus::done) return reported;
    return failed("interrupted, so the link was examined for less than the whole time");
  }

 private:
  Result<monitor::Diagnosis> diagnose_link(std::vector<node::LinkConfig> links,
                                           const dialect::Dialect& dialect,
                                           monitor::DoctorOptions options) {
    const Duration duration = listen_.duration().value_or(default_examination);
    node::InspectorOptions inspection = listen_.inspector_options(dialect, say_notice);
    inspection.doctor = std::move(options);
    inspection.doctor.memory = duration;
    node::EventLoop loop;
    const StopOnSignal stop_on_signal(loop);
    node::Inspector inspector(loop, std::move(inspection));
    if (Result<> opened = listen_.open(inspector, std::move(links), say_notice); !opened) {
      return fail(opened.error());
    }
    say(fmt::format("listening for {:g} s", to_seconds(duration)));
    inspector.stop_when_finished();
    node::ReplayCheck replays(inspector.hub());
    loop.run_for(duration);
    is_cut_short_ = stop_on_signal.has_come();
    if (const Result<> whole = replays.check(); !whole) return fail(whole.error());
    const std::vector<monitor::Snapshot> last = inspector.snapshots();
    return node::check_any_was_read(last).map([&] { return *last.front().diagnosis; });
  }

  Outcome report(const Result<monitor::Diagnosis>& diagnosis) const {
    if (!diagnosis) return failed(diagnosis.error());
    std::string text;
    for (const std::string& line : listen_.json
                                       ? std::vector{to_json(*diagnosis)}
                                       : monitor::diagnosis_lines(*diagnosis, report_width)) {
      text += line + '\n';
    }
    return done_unless(print(text));
  }

  ListenOptions listen_;
  bool is_cut_short_ = false;
};

}  // namespace

std::unique_ptr<Command> make_doctor() { return std::make_unique<DoctorCommand>(); }

}  // namespace mavloom::app
