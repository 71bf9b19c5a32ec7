#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/commands/setup/question.hpp"
#include "mavloom/node/ground/calibration.hpp"

namespace mavloom::app {
namespace {

class CalibrateCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    std::vector<std::string> names;
    names.reserve(autopilot::all_calibrations.size());
    for (const node::Calibration each : autopilot::all_calibrations)
      names.emplace_back(to_string(each));
    arguments.choice("SENSOR", names, sensor_, "What to calibrate").required();
    declare_json(arguments);
    arguments.footer(
        "The vehicle must be disarmed. Follow the instructions; Ctrl-C cancels on the vehicle.");
  }

  Outcome run_in(Session& session) override {
    const node::Calibration calibration =
        *std::ranges::find(autopilot::all_calibrations, sensor_,
                           [](node::Calibration each) { return to_string(each); });
    StepProgress bar;
    const auto result = node::calibrate(
        session.ground(), session.vehicle(), calibration,
        {.on_instruction =
             [&](std::string_view instruction) {
               bar.clear();
               say(instruction);
             },
         .on_progress =
             [&](service::Progress step) {
               bar.show(sensor_, ProgressBar::Unit::items, step, session.loop().now());
             },
         .wait_for_position =
             [&](std::string_view position) {
               bar.clear();
               return ask_line(session,
                               fmt::format("Place the vehicle {}, and press Enter.", position))
                   .has_value();
             }});
    bar.clear();
    return show(result);
  }

  Outcome show(const service::Outcome<node::Calibrated>& result) const {
    constexpr std::string_view reboot_advice = "Reboot it before arming: mavloom reboot";
    std::string text = sensor_ + " calibrated\n";
    for (const service::Parameter& each : result.value.parameters)
      text += fmt::format("  {} = {}\n", each.name, each.value.to_text());
    if (result.value.needs_reboot) text += fmt::format("{}\n", reboot_advice);
    Outcome outcome = conclude(result, text, [&](base::JsonWriter& json) {
      json.member("calibration", sensor_).member("needs_reboot", result.value.needs_reboot);
      json.key("parameters").begin_object();
      for (const service::Parameter& each : result.value.parameters)
        json.member(each.name, static_cast<float>(each.value.number()));
      json.end_object();
    });
    if (!result && result.value.needs_reboot) outcome.message += fmt::format(". {}", reboot_advice);
    return outcome;
  }

  std::string sensor_;
};

}  // namespace

std::unique_ptr<Command> make_calibrate() { return std::make_unique<CalibrateCommand>(); }

}  // namespace mavloom::app
