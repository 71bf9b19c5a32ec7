#include "mavloom/service/tune/tune.hpp"

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"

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
    std::optional<service::TuneMessage> message;
    if (message_ == "PLAY_TUNE") message = service::TuneMessage::play_tune;
    if (message_ == "PLAY_TUNE_V2") message = service::TuneMessage::play_tune_v2;
    service::Completion sent =
        service::play_supported_tune(session.host(), session.vehicle(), tune_, message);
    if (sent.cause == service::FailureKind::unsupported) sent.message += "; leave out --message";
    if (sent.status == service::Status::failed) return outcome_of(sent);
    session.ground().let_frames_leave();
    say(sent.message);
    return done();
  }

  std::string tune_;
  std::string message_;
};

}  // namespace

std::unique_ptr<Command> make_tune() { return std::make_unique<TuneCommand>(); }

}  // namespace mavloom::app
