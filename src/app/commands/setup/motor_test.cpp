#include "mavloom/node/ground/motor_test.hpp"

#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/setup/question.hpp"

namespace mavloom::app {
namespace {

class MotorTestCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.texts("MOTOR", "", options_.motors,
                    "A motor's number, or a letter of ArduPilot's test order (all, one by one)");
    arguments.integer("--throttle", "PERCENT", options_.throttle_percent, 1, 100,
                      "How fast (10). Above 30 needs --force");
    arguments.number("--duration", "S", seconds_, 0.5, 60,
                     "How long each motor runs (2). Above 10 needs --force");
    arguments.flag("-y,--yes", is_confirmed_, "The propellers are off: do not ask");
    arguments.flag("--force", options_.force, "Allow a higher throttle and a longer run");
    declare_json(arguments);
    arguments.footer(
        "Take the propellers off. A number is the motor's in the autopilot's wiring diagram. A\n"
        "letter is its place in ArduPilot's test order, clockwise from the nose, as Mission "
        "Planner\n"
        "shows it. Ctrl-C stops the motor.");
  }

  Outcome prepare() override {
    options_.duration = from_seconds(seconds_);
    const Result<> bounded = node::check_bounds(options_);
    return bounded ? done() : wrong_usage(bounded.error().message + " with --force");
  }

  bool ask(Session& session, const std::vector<autopilot::Motor>& motors) const {
    std::string names;
    for (const autopilot::Motor& motor : motors) names += "\n  " + motor.name;
    const std::string answer = base::to_lower(
        ask_line(session, fmt::format("This spins, at {}% for {:g} s each:{}\nAre the propellers "
                                      "off, and is everyone clear? [y/N]",
                                      options_.throttle_percent, seconds_, names))
            .value_or(""));
    return answer == "y" || answer == "yes";
  }

  Outcome run_in(Session& session) override {
    options_.confirm = [&](const auto& motors) { return is_confirmed_ || ask(session, motors); };
    options_.on_start = [](const autopilot::Motor& motor) { say("spinning " + motor.name); };
    const auto tested = node::test_motors(session.ground(), session.vehicle(), options_);

    std::string text;
    for (const node::TestedMotor& each : tested.value) {
      text += fmt::format("{}: output {} went from {} to {} and back\n", each.motor.name,
                          each.output, each.at_rest, each.running);
    }
    if (!tested && !wants_json()) print_result(text);
    Outcome outcome = conclude(tested, text, [&](base::JsonWriter& json) {
      json.key("motors").begin_array();
      for (const node::TestedMotor& each : tested.value) write_motor(json, each);
      json.end_array();
    });
    if (tested.cause == service::FailureKind::bad_request) outcome.status = ExitStatus::wrong_usage;
    return outcome;
  }

  static void write_motor(base::JsonWriter& json, const node::TestedMotor& tested) {
    const autopilot::Motor& motor = tested.motor;
    const std::string letter(1, static_cast<char>('A' + motor.test_order - 1));
    json.begin_object()
        .member("motor", motor.number != 0 ? std::optional(motor.number) : std::nullopt)
        .member("test_order", motor.test_order != 0 ? std::optional(letter) : std::nullopt)
        .member("output", tested.output)
        .member("at_rest", tested.at_rest)
        .member("running", tested.running)
        .end_object();
  }

  node::MotorTestOptions options_;
  double seconds_ = to_seconds(options_.duration);
  bool is_confirmed_ = false;
};

}  // namespace

std::unique_ptr<Command> make_motor_test() { return std::make_unique<MotorTestCommand>(); }

}  // namespace mavloom::app
