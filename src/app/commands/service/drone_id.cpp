#include "app/cli/console.hpp"
#include "app/commands/service/duration_option.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/service/drone_id/exchange.hpp"

namespace mavloom::app {
namespace {

namespace odid = service::drone_id;

class DroneIdCommand final : public ServiceCommand {
  bool is_sending() const {
    return !basic_.id.empty() || !operator_.id.empty() || !self_.description.empty();
  }
  Intent intent() const override { return is_sending() ? Intent::change : Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.text("--serial", "TEXT", basic_.id, "Send this as the aircraft's serial number");
    arguments.text("--operator", "TEXT", operator_.id, "Send this as the operator's id");
    arguments.text("--description", "TEXT", self_.description, "Send this as the flight's purpose");
    duration_.declare(arguments);
  }

  Outcome prepare() override {
    if (const auto message = to_message(basic_); !message) return wrong_usage(message.error());
    if (const auto message = to_message(operator_); !message) return wrong_usage(message.error());
    if (const auto message = to_message(self_); !message) return wrong_usage(message.error());
    return done();
  }

  Outcome run_in(Session& session) override {
    // To every component, since the transmitter may be one of its own.
    odid::Sender sender(session.host(),
                        {{session.peer().address.system, 0}, session.peer().channel});
    Result<> set;
    if (!basic_.id.empty()) set = sender.set(basic_);
    if (set && !operator_.id.empty()) set = sender.set(operator_);
    if (set && !self_.description.empty()) set = sender.set(self_);
    if (!set) return failed(set.error());
    if (is_sending()) say("sending every 3 s; Open Drone ID has no acknowledgement");

    Outcome outcome = done();
    std::string last;
    const odid::Receiver receiver(session.host(), [&](const odid::AircraftReport& report) {
      const std::string line = to_text(report);
      if (std::exchange(last, line) == line) return;
      outcome = print_result(line + '\n');
      if (outcome.status != ExitStatus::done) session.loop().stop();
    });
    const Result<> ran = duration_.run(session);
    return ran ? outcome : failed(ran.error());
  }

  odid::BasicId basic_{.type = msg::MavOdidIdType::serial_number};
  odid::OperatorId operator_;
  odid::SelfId self_;
  DurationOption duration_;
};

}  // namespace

std::unique_ptr<Command> make_drone_id() { return std::make_unique<DroneIdCommand>(); }

}  // namespace mavloom::app
