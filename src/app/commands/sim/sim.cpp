#include <fmt/core.h>

#include <optional>

#include "app/cli/buffered_output.hpp"
#include "app/cli/console.hpp"
#include "app/cli/notices.hpp"
#include "app/cli/output_option.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "app/commands/sim/history_options.hpp"
#include "app/commands/sim/scenario_options.hpp"
#include "mavloom/sim/simulation.hpp"

namespace mavloom::app {
namespace {

constexpr double seconds_before_flying = 3;

void say_warning(const node::Notice& notice) {
  if (notice.level == node::Notice::Level::warning) warn(notice.text);
}

class SimCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    sim::AircraftOptions& aircraft = options_.aircraft;
    arguments.texts("LINK", "LINK", spellings_, "Where stations reach it (udpout:127.0.0.1:14550)");
    declare_scenario(arguments, aircraft);
    declare_history(arguments, aircraft);
    arguments.text("--write", "LOG", log_path_,
                   "A .tlog, .bin or (as PX4) .ulg. With no link, the flight takes simulated time");
    overwrite_.declare(arguments);
    arguments.number("--rate", "HZ", aircraft.rates.cap, 0.1, 1000,
                     "Stream and log nothing faster than this");
    arguments.number("--loss", "P", options_.tlog_loss, 0, 1,
                     "The share of frames that the tlog misses");
    arguments.integer("--count", "N", count_, 1, 250,
                      "A swarm, with rising system ids, seeds and listening ports");
    arguments.flag("--fly", must_fly_,
                   "Arm and fly its own mission, as it does with a fault or a swarm");
    arguments.flag("--wait", must_wait_, "Wait for a station's commands, as it does otherwise");
    arguments.flag("--no-rc", lacks_rc_, "It has no RC receiver, as with a station alone");
    arguments.integer("--sysid", "N", aircraft.address.system, 1, 255, "Its system id (1)");
    arguments.integer("--compid", "N", aircraft.address.component, 1, 255, "Its component id (1)");
  }

  Outcome run() override {
    if (const Result<> read = read_arguments(); !read) return wrong_usage(read.error());
    Result<> flown = log_path_.empty() ? Result<>() : open_log();
    if (flown) flown = links_.empty() ? fly_simulated() : fly_live();
    if (flown && log_) flown = commit_log();
    return done_unless(flown);
  }

 private:
  Result<> open_log() {
    return overwrite_.create(log_path_).map(
        [&](os::OutputFile file) { log_.emplace(std::move(file)); });
  }

  void append_to_log(std::string_view bytes) {
    has_logged_ = true;
    log_->pending() += bytes;
    (void)log_->flush_if_full();  // A failed write is reported by the commit.
  }

  Result<> commit_log() {
    if (has_logged_) return log_->commit();
    return fail(ErrorCode::not_found, "nothing was logged for " + log_path_ +
                                          ": the aircraft never armed, or every frame was lost");
  }

  Result<> read_arguments() {
    options_.aircraft.scenario.has_rc = !lacks_rc_;
    if (must_fly_ && must_wait_)
      return fail(ErrorCode::invalid_argument, "--fly and --wait exclude each other");
    if (options_.aircraft.address.system + count_ - 1 > 254 && count_ > 1)
      return fail(ErrorCode::invalid_argument, "a swarm's system ids must stay below 255");
    if (must_wait_ && spellings_.empty() && !log_path_.empty())
      return fail(ErrorCode::invalid_argument, "--wait with --write needs a link, for the station");
    if (Result<> checked = check_scenario(options_.aircraft.scenario); !checked) return checked;
    if (spellings_.empty() && log_path_.empty()) spellings_ = {"udpout:127.0.0.1:14550"};
    for (const std::string& spelling : spellings_) {
      const auto link = node::parse_link(spelling);
      if (!link) return fail(link.error());
      if (!sim::has_room_for_swarm(*link, count_))
        return fail(ErrorCode::invalid_argument, spelling + " has no room for a swarm");
      links_.push_back(*link);
    }
    if (!log_path_.empty()) {
      if (Result<> chosen = choose_log(); !chosen) return chosen;
    }
    if (options_.tlog_loss > 0 && !options_.on_frame)
      return fail(ErrorCode::invalid_argument, "--loss needs --write with a .tlog");
    return {};
  }

  Result<> choose_log() {
    if (count_ > 1)
      return fail(ErrorCode::invalid_argument,
                  "--write takes one aircraft: record a swarm with 'mavloom route --record'");
    return sim::direct_log(options_, log_path_,
                           [this](std::string_view bytes) { append_to_log(bytes); })
        .map_error([](const Error& error) {
          return error.code == ErrorCode::unsupported ? error.within("--write") : error;
        });
  }

  Result<> fly_simulated() {
    options_.aircraft.rates.speed = 1;
    options_.on_notice = say_warning;
    return sim::fly_in_simulated_time(options_).map([&](std::optional<double> onset) {
      if (onset) say(fmt::format("the fault began {:.1f} s after boot", *onset));
      warn_if_fault_was_missed(options_.aircraft.scenario, onset);
    });
  }

  Result<> fly_live() {
    sim::AircraftOptions& aircraft = options_.aircraft;
    if (must_fly_ || (!must_wait_ && (count_ > 1 || aircraft.scenario.fault != sim::Fault::none)))
      aircraft.start_after = seconds_before_flying;
    aircraft.on_text = say;
    options_.on_notice = say_notice;
    node::EventLoop loop;
    const StopOnSignal stop_on_signal(loop);
    const auto swarm = sim::open_swarm(loop, options_, links_, count_);
    if (!swarm) return fail(swarm.error());
    loop.run();
    return {};
  }

  std::vector<std::string> spellings_;
  std::vector<node::LinkConfig> links_;
  sim::SimulationOptions options_;
  std::string log_path_;
  OutputOption overwrite_;
  std::optional<BufferedOutput> log_;
  bool has_logged_ = false;
  unsigned count_ = 1;
  bool must_fly_ = false;
  bool must_wait_ = false;
  bool lacks_rc_ = false;
};

}  // namespace

std::unique_ptr<Command> make_sim() { return std::make_unique<SimCommand>(); }

}  // namespace mavloom::app
