#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/preflight/plan_review.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::preflight {

/// One list of a file, beside the vehicle's.
struct ListComparison {
  service::MissionType type = service::MissionType::mission;
  std::size_t file_items = 0;
  /// It is empty if there was no vehicle to ask.
  std::optional<std::size_t> vehicle_items;
  /// Those that matter. Items are counted from 1, without home.
  std::vector<std::string> differences;
};

struct PlanVerification {
  std::vector<ListComparison> lists;  ///< Those of which the file has items.
  std::vector<PlanFinding> findings;
  std::vector<std::string> notes;  ///< What was not compared or judged, and why.

  /// Whether the vehicle holds the file. It is empty if none was asked.
  std::optional<bool> is_held() const;
  bool is_sound() const;
  /// Confirmed if the plan is sound, and no vehicle that was asked holds another.
  service::Completion verdict() const;
};

/// Checks a file alone.
PlanVerification verify_plan(const service::Plan& plan);

/// Compares a plan with what the vehicle holds, and judges it for that vehicle, its home and its
/// fence. It changes nothing. It is confirmed if the vehicle could be read, whatever was found.
service::Operation verify_plan(service::Host& host, const service::RemoteComponent& vehicle,
                               const service::Plan& plan,
                               service::Callbacks<PlanVerification> callbacks);

std::string to_text(const PlanVerification& verification);

/// Writes the members that docs/missions.md describes into an open object.
void write_members(base::JsonWriter& json, const PlanVerification& verification);

}  // namespace mavloom::preflight
