#include <fmt/core.h>

#include "preflight/judge/judges.hpp"

namespace mavloom::preflight {

void add_failsafe(ItemBuilder& item, std::string_view when,
                  const autopilot::FailsafeSetting& failsafe) {
  using Effect = autopilot::FailsafeSetting::Effect;
  if (failsafe.effect == Effect::unknown) {
    return item.add(CheckState::unknown,
                    failsafe.description.empty() ? "this autopilot's parameters are not known"
                                                 : failsafe.description,
                    "check it by hand");
  }
  item.add(failsafe.effect == Effect::protects ? CheckState::pass : CheckState::warning,
           fmt::format("{}, {}", when, failsafe.description), failsafe.remedy);
}

void judge_failsafes(const Survey& survey, Readiness& readiness) {
  ItemBuilder rc(readiness, "failsafe.rc");
  ItemBuilder battery(readiness, "failsafe.battery");
  ItemBuilder station(readiness, "failsafe.station");
  if (!survey.settings) {
    for (ItemBuilder* item : {&rc, &battery, &station}) item->add_unread_settings(survey);
    return;
  }
  const autopilot::FlightSettings& settings = survey.settings.value;
  add_failsafe(rc, "without RC", settings.rc_failsafe);
  add_failsafe(station, "without its station", settings.station_failsafe);
  if (!settings.batteries) return battery.add_unread_settings(survey);
  if (settings.batteries->empty()) {
    battery.add(CheckState::warning, "without a monitor, it cannot react to a low battery",
                "set a battery monitor up");
  }
  for (const autopilot::BatterySetting& each : *settings.batteries) {
    add_failsafe(battery,
                 settings.batteries->size() == 1 ? "on a low battery"
                                                 : fmt::format("if battery {} is low", each.id + 1),
                 each.failsafe);
  }
}

}  // namespace mavloom::preflight
