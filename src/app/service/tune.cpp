#include "mavloom/service/tune/tune.hpp"

#include <fmt/core.h>

#include "app/console.hpp"
#include "app/service/session.hpp"

namespace mavloom::app {
namespace {

class TuneCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.text("TUNE", "", tune_, "In QBasic's notation, such as 'T180 O3 L8 CDE'").required();
    arguments.choice("--message", {"PLAY_TUNE", "PLAY_TUNE_V2"}, message_,
                     "By default the first for ArduPilot, and the second for others");
  }

  Outcome prepare() override {
    const auto tune = service::parse_tune(tune_);
    return tune ? done() : wrong_usage(tune.error());
  }

  Outcome run_in(Session& session) override {
    using enum service::TuneMessage;
    constexpr std::size_t ardupilot_plays = 100;
    const bool is_ardupilot =
        session.vehicle().heartbeat.autopilot == msg::MavAutopilot::ardupilotmega;
    const bool is_v2 = message_.empty() ? !is_ardupilot : message_ == "PLAY_TUNE_V2";
    const service::Verdict sent =
        service::play_tune(session.host(), session.peer(), tune_, is_v2 ? play_tune_v2 : play_tune);
    if (sent.status == service::Status::failed) return outcome_of(sent);
    if (is_ardupilot && tune_.size() > ardupilot_plays) {
      warn(fmt::format("ArduPilot plays only about {} characters", ardupilot_plays));
    }
    session.loop().run_for(std::chrono::milliseconds(100));  // For it to leave a serial port.
    say(sent.message);
    return done();
  }

  std::string tune_;
  std::string message_;
};

}  // namespace

std::unique_ptr<Command> make_tune() { return std::make_unique<TuneCommand>(); }

}  // namespace mavloom::app
