#include <fmt/core.h>

#include <optional>
#include <string>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/service/flight/client.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

constexpr double any_height_m = 100'000;

// The values that a manoeuvre may take from the command line.
struct FlyValues {
  double latitude = 0;
  double longitude = 0;
  std::optional<double> number;
};

class FlyCommand final : public ServiceCommand {
 public:
  using Declare = void (*)(Arguments&, FlyValues&);
  using Make = autopilot::Manoeuvre (*)(const FlyValues&);

  FlyCommand(Declare declare_values, Make make) : declare_values_(declare_values), make_(make) {}

 private:
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    if (declare_values_ != nullptr) declare_values_(arguments, values_);
    arguments.flag("--no-wait", returns_early_, "End as soon as the vehicle is seen to have begun");
    arguments.flag("--force", is_forced_, "Go to a target that is far off or very low");
    declare_json(arguments);
    arguments.footer(
        "Ctrl-C ends the wait, and not the flight: 'mavloom fly hold' stops the vehicle.");
  }

  Outcome run_in(Session& session) override {
    StatusLine line;
    const auto tell = [&](const autopilot::VehicleText& said) {
      // The firmware's banner and the like are not news of this flight.
      if (said.severity > msg::MavSeverity::warning) return;
      line.clear();
      say(said.text);
    };
    const service::StatusClient status(session.host(), session.vehicle(), {.on_text = tell});
    const std::string name = wire::to_text(session.peer().address);
    const service::FlightOptions options{
        !returns_early_, is_forced_,
        [&](const std::string& account) { line.show(name + ' ' + account, session.loop().now()); }};
    const auto flown = session.await<std::string>([&](auto done) {
      return service::FlightClient(status).fly(make_(values_), done, options);
    });
    line.clear();
    const auto add_status = [&](base::JsonWriter& json) {
      write_json(json.key("status"), status.status());
    };
    Outcome outcome = conclude(flown, fmt::format("{} {}\n", name, flown.value), add_status);
    if (flown.cause == service::FailureKind::bad_request) outcome.status = ExitStatus::wrong_usage;
    return outcome;
  }

  Declare declare_values_;
  Make make_;
  FlyValues values_;
  bool returns_early_ = false;
  bool is_forced_ = false;
};

void declare_height(Arguments& arguments, FlyValues& values) {
  arguments
      .number("HEIGHT", "HEIGHT", values.number, -any_height_m, any_height_m,
              "In metres above home")
      .required();
}

void declare_place(Arguments& arguments, FlyValues& values) {
  arguments.number("LAT", "LAT", values.latitude, -90, 90, "In degrees, negative to the south")
      .required();
  arguments.number("LON", "LON", values.longitude, -180, 180, "In degrees, negative to the west")
      .required();
  arguments.number("HEIGHT", "HEIGHT", values.number, -any_height_m, any_height_m,
                   "In metres above home (the present one)");
}

void declare_speed(Arguments& arguments, FlyValues& values) {
  arguments
      .number("SPEED", "SPEED", values.number, 0.1, autopilot::fastest_speed_m_s,
              "In m/s: through the air on wings, and otherwise over the ground")
      .required();
}

template <class Manoeuvre>
std::unique_ptr<Command> make_fly_to_number(FlyCommand::Declare declare) {
  return std::make_unique<FlyCommand>(declare, [](const FlyValues& values) -> autopilot::Manoeuvre {
    return Manoeuvre{values.number.value()};
  });
}

template <class Manoeuvre>
std::unique_ptr<Command> make_plain_fly() {
  return std::make_unique<FlyCommand>(
      nullptr, [](const FlyValues&) -> autopilot::Manoeuvre { return Manoeuvre{}; });
}

}  // namespace

std::unique_ptr<Command> make_fly_takeoff() {
  return make_fly_to_number<autopilot::Takeoff>(declare_height);
}
std::unique_ptr<Command> make_fly_height() {
  return make_fly_to_number<autopilot::ChangeHeight>(declare_height);
}
std::unique_ptr<Command> make_fly_speed() {
  return make_fly_to_number<autopilot::ChangeSpeed>(declare_speed);
}
std::unique_ptr<Command> make_fly_hold() { return make_plain_fly<autopilot::Hold>(); }
std::unique_ptr<Command> make_fly_mission() { return make_plain_fly<autopilot::FlyMission>(); }
std::unique_ptr<Command> make_fly_return() { return make_plain_fly<autopilot::ReturnHome>(); }
std::unique_ptr<Command> make_fly_land() { return make_plain_fly<autopilot::Land>(); }

std::unique_ptr<Command> make_fly_goto() {
  return std::make_unique<FlyCommand>(
      declare_place, [](const FlyValues& values) -> autopilot::Manoeuvre {
        return autopilot::GoTo{{values.latitude, values.longitude}, values.number};
      });
}

}  // namespace mavloom::app
