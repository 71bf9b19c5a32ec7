#include "mavloom/service/tune/tune.hpp"

#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/autopilot/tunes.hpp"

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
    const autopilot::TuneSupport support =
        autopilot::tune_support(autopilot::family_of(session.vehicle().heartbeat.autopilot));
    const bool is_v2 = message_.empty() ? support.takes_play_tune_v2 : message_ == "PLAY_TUNE_V2";
    if (is_v2 && !support.takes_play_tune_v2)
      return failed({"this autopilot ignores PLAY_TUNE_V2; leave out --message"});
    if (tune_.size() > support.max_characters) {
      return failed(fmt::format("the tune has {} characters, and this autopilot plays only {}",
                                tune_.size(), support.max_characters));
    }
    const service::Verdict sent =
        service::play_tune(session.host(), session.peer(), tune_, is_v2 ? play_tune_v2 : play_tune);
    if (sent.status == service::Status::failed) return outcome_of(sent);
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
