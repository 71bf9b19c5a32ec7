#pragma once

#include <map>
#include <optional>
#include <string>

#include "mavloom/autopilot/flight_settings.hpp"
#include "mavloom/autopilot/logged_rates.hpp"
#include "mavloom/autopilot/status.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/service/mission/plan.hpp"
#include "mavloom/service/text/arming_checks.hpp"

namespace mavloom::preflight {

struct LinkSurvey {
  monitor::SourceLoss loss;
  std::optional<monitor::RadioReading> radio;
  /// From before the survey's own transfers.
  std::optional<monitor::Diagnosis> diagnosis;
  std::optional<double> round_trip_s;
  bool fell_silent = false;  ///< The survey was cut short by that.

  /// From this share of lost frames on, the link fails the check.
  static constexpr double unusable_loss = 0.5;
};

/// What was measured of a vehicle before a flight. What could not be had is empty or unconfirmed.
struct Survey {
  autopilot::VehicleStatus status;
  int version = 0;  ///< 406 for firmware 4.6, or 0 if it is not known.
  service::Outcome<autopilot::FlightSettings> settings;
  service::Outcome<service::ArmingChecks> arming;
  service::Outcome<service::Plan> plan;
  std::optional<msg::SysStatus> system;
  std::map<int, msg::BatteryStatus> batteries;  ///< By their ids.
  /// What it streamed on this link before it was asked for any message.
  std::optional<autopilot::MessageRates> streams;
  LinkSurvey link;
};

/// Listens to a vehicle for 5 s, and then asks it for all that `judge_readiness` needs. It never
/// arms, and changes no parameter, mode or rate. It is confirmed unless it is cancelled, as the
/// survey itself says what could not be had. `ground` must outlive it.
service::Operation survey_vehicle(node::Ground& ground, const service::RemoteComponent& vehicle,
                                  service::Callbacks<Survey> callbacks);

}  // namespace mavloom::preflight
