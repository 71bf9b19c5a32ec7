#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/cli/analysis_hints.hpp"
#include "app/cli/console.hpp"
#include "app/cli/output_option.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "app/cli/web_option.hpp"
#include "app/commands/sim/scenario_options.hpp"
#include "mavloom/log/recorder.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/report/html.hpp"
#include "mavloom/sim/simulation.hpp"
#include "mavloom/web/flight_site.hpp"

namespace mavloom::app {
namespace {

constexpr std::uint16_t usual_page_port = 8080;
constexpr std::uint16_t usual_station_port = 5760;
constexpr double seconds_before_arming = 10;
constexpr double seconds_after_disarming = 3;
constexpr Duration demo_narration_period = std::chrono::milliseconds(250);

/// A scenario's fault, as the starts of two sentences.
struct DemoFaultWords {
  std::string coming;
  std::string begun;
};

DemoFaultWords demo_words_for(const sim::Scenario& scenario) {
  switch (scenario.fault) {
    case sim::Fault::motor: {
      const std::string motor =
          scenario.motor ? fmt::format("Motor {}", *scenario.motor) : "A motor";
      return {motor + " will fail", motor + " has failed"};
    }
    case sim::Fault::vibration:
      return {"It will start to vibrate", "It has started to vibrate"};
    case sim::Fault::compass:
      return {"Its compass will be disturbed", "Its compass is now disturbed"};
    case sim::Fault::gps:
      return {"It will lose its GPS", "It has lost its GPS"};
    case sim::Fault::battery:
      return {"Its battery will run down", "Its battery is running down"};
    case sim::Fault::rc:
      return {"It will lose its RC link", "It has lost its RC link"};
    case sim::Fault::radio:
      return {"Its radio signal will fade", "Its radio signal has faded"};
    case sim::Fault::none:
      break;
  }
  return {};
}

struct DemoOptions {
  sim::AircraftOptions aircraft{
      .scenario = {.fault = sim::Fault::motor, .seconds_after_arming = 45},
      .start_after = seconds_before_arming};
  std::string folder = "mavloom-demo";
  WebOption web;
  bool exits = false;
};

/// One flight, watched live and then explained.
class Demo {
 public:
  explicit Demo(DemoOptions options) : options_(std::move(options)) {}

  Result<> run() {
    const StopOnSignal stop_on_signal(loop_);
    result_ = open_recorder()
                  .and_then([this] { return open_simulation(); })
                  .and_then([this] { return open_page(); })
                  .and_then([this] { return open_station_port(); })
                  .map([this](std::uint16_t port) { welcome(port); });
    if (result_) loop_.run();
    if (result_ && options_.exits && recorder_)
      return fail(ErrorCode::cancelled, "interrupted, so there is no report");
    return result_;
  }

 private:
  Result<> open_recorder() {
    return log::Recorder::open({.folder = options_.folder}, {})
        .map([this](std::unique_ptr<log::Recorder> opened) { recorder_ = std::move(opened); })
        .map_error([](const Error& error) {
          return Error{error.code, error.message + "; --record names another folder"};
        });
  }

  Result<> open_simulation() {
    sim::SimulationOptions simulation{
        .aircraft = options_.aircraft, .has_radio = true, .has_station = true};
    simulation.aircraft.on_text = [](std::string_view text) {
      say("aircraft: " + std::string(text));
    };
    simulation.aircraft.on_disarmed = [this] {
      const Duration delay = from_seconds(seconds_after_disarming / options_.aircraft.rates.speed);
      if (recorder_) ending_ = loop_.after(delay, [this] { finish(); });
    };
    simulation.on_frame = [this](wire::Frame frame, WallTime time) {
      if (recorder_) recorder_->write(frame, time);
    };
    return sim::Simulation::open(loop_, std::move(simulation)).map([this](auto opened) {
      simulation_ = std::move(opened);
    });
  }

  Result<> open_page() {
    const auto start_on = [this](std::uint16_t port) {
      WebOption web = options_.web;
      return web.set_address(std::to_string(port)).and_then([&] {
        return web.start(simulation_->hub());
      });
    };
    auto site =
        options_.web.given() ? options_.web.start(simulation_->hub()) : start_on(usual_page_port);
    if (!site && !options_.web.given()) site = start_on(0);
    return std::move(site).map(
        [this](std::unique_ptr<web::LiveSite> started) { site_ = std::move(started); });
  }

  // A station must choose to connect by TCP. By UDP, one that is flying a real vehicle could be
  // sent this one unasked.
  Result<std::uint16_t> open_station_port() {
    node::Hub& hub = simulation_->hub();
    const auto listen_on = [&](std::uint16_t port) {
      return hub.add_link(fmt::format("tcpin:127.0.0.1:{}?name=stations", port));
    };
    return listen_on(usual_station_port)
        .or_else([&](const Error& /*in_use*/) { return listen_on(0); })
        .map([&](node::LinkId link) { return hub.statistics(link)->local_port; });
  }

  void welcome(std::uint16_t station_port) {
    write_to_standard_error(
        fmt::format("\nA simulated quadcopter is flying a mission. {}\n\n  Watch it           {}\n"
                    "  Connect a station  TCP 127.0.0.1:{}\n\n",
                    fault_sentence(), site_->url(), station_port));
    narration_ = loop_.every(demo_narration_period, [this] { narrate(); });
  }

  bool has_fault_begun() const { return simulation_->aircraft().fault_onset().has_value(); }

  std::string fault_sentence() const {
    const sim::Scenario& scenario = options_.aircraft.scenario;
    if (scenario.fault == sim::Fault::none) return "Nothing will go wrong.";
    const DemoFaultWords words = demo_words_for(scenario);
    if (has_fault_begun()) return words.begun + '.';
    const double planned_s =
        (seconds_before_arming + scenario.seconds_after_arming) / options_.aircraft.rates.speed;
    const double left_s = std::ceil(planned_s - to_seconds(loop_.now() - start_));
    return fmt::format("{} in {:.0f} s.", words.coming, std::max(left_s, 1.0));
  }

  void narrate() {
    if (has_fault_begun() && !std::exchange(has_told_fault_, true))
      say("demo: " + fault_sentence());
    site_->announce({.text = "This is a simulation. " + fault_sentence() +
                             " After the flight, its analysis appears here.",
                     .is_warning = has_fault_begun()});
  }

  void finish() {
    narration_ = {};
    warn_if_fault_was_missed(options_.aircraft.scenario, simulation_->aircraft().fault_onset());
    result_ = close_recording().and_then([this](const std::string& path) { return explain(path); });
    if (!result_ || options_.exits) loop_.stop();
  }

  Result<std::string> close_recording() {
    recorder_->flush();
    const log::RecordingStatus status = std::exchange(recorder_, nullptr)->status();
    if (status.path.empty() || status.frames_dropped > 0)
      return fail(ErrorCode::io, "the flight was not recorded whole: " + status.last_error);
    return status.path;
  }

  Result<> explain(const std::string& path) {
    const auto reader = log::Reader::open(path);
    if (!reader) return fail(reader.error());
    const analysis::Input log{*reader, path};
    const auto report = analysis::analyze(log);
    if (!report) return fail(report.error());
    const std::string command = "\n$ mavloom analyze " + base::printable(path) + "\n";
    if (Result<> printed = print(command + verdict_text(*report, false)); !printed) return printed;
    if (!reports::check_flight_page()) return {};

    const std::string page = path.substr(0, path.rfind('.')) + ".html";
    return write_report(*report, log, page).and_then([&] {
      write_to_standard_error(fmt::format("\n  Mail the report    {}\n", base::printable(page)));
      return options_.exits ? Result<>() : open_viewer(*reader, path);
    });
  }

  static Result<> write_report(const analysis::Report& report, const analysis::Input& log,
                               const std::string& path) {
    const auto page = reports::html_report(report, {&log, 1});
    if (!page) return fail(page.error());
    auto file = OutputOption(reports::is_html_report).create(path);
    if (!file) return fail(file.error());
    return file->write(*page).and_then([&] { return file->commit(); });
  }

  Result<> open_viewer(const log::Reader& reader, const std::string& path) {
    return reports::FlightData::read({reader, path, node::find_cached_metadata})
        .and_then([](reports::FlightData data) {
          const auto on_log_error = [](const Error& error) { warn(error.message); };
          return web::Server::start({}, web::flight_routes(std::move(data), on_log_error));
        })
        .map([this](std::unique_ptr<web::Server> server) {
          viewer_ = std::move(server);
          site_->announce({"The simulated flight is over. " +
                               (has_fault_begun() ? fault_sentence() + ' ' : "") +
                               "See what its log says:",
                           viewer_->url()});
          write_to_standard_error(
              fmt::format("  Explore the log    {}\n\nCtrl-C ends the demo. Then try your own (in "
                          "a clone, as build/mavloom):\n"
                          "  mavloom inspect /dev/ttyACM0 --web 8080\n  mavloom view LOG\n",
                          viewer_->url()));
        });
  }

  DemoOptions options_;
  Result<> result_;
  node::EventLoop loop_;
  Instant start_ = loop_.now();
  bool has_told_fault_ = false;
  std::unique_ptr<log::Recorder> recorder_;
  node::Subscription ending_;
  std::unique_ptr<sim::Simulation> simulation_;
  std::unique_ptr<web::LiveSite> site_;
  std::unique_ptr<web::Server> viewer_;
  node::Subscription narration_;
};

class DemoCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_scenario(arguments, options_.aircraft);
    arguments.text("--record", "DIR", options_.folder, "For the log and its report (mavloom-demo)");
    options_.web.declare(arguments);
    arguments.flag("--exit", options_.exits, "End when the report is written");
    arguments.footer(
        "The page is on port 8080 and stations on TCP port 5760, or on others if those are in "
        "use.");
  }

  Outcome run() override {
    if (const Result<> checked = check_scenario(options_.aircraft.scenario); !checked)
      return wrong_usage(checked.error());
    const Result<> ran = Demo(options_).run();
    return ran ? done() : failed(ran.error());
  }

 private:
  DemoOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_demo() { return std::make_unique<DemoCommand>(); }

}  // namespace mavloom::app
