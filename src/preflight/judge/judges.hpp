#pragma once

#include "mavloom/preflight/readiness.hpp"

// Each of these adds its items to `readiness`.
namespace mavloom::preflight {

/// The pre-arm checks, the sensors, the estimator and the GPS.
void judge_health(const Survey& survey, Readiness& readiness);
void judge_batteries(const Survey& survey, Readiness& readiness);
void judge_failsafes(const Survey& survey, Readiness& readiness);
/// The fence and the mission.
void judge_plan(const Survey& survey, Readiness& readiness);
void judge_link(const Survey& survey, Readiness& readiness);
/// What the on-board log and the telemetry would be enough for.
void judge_logging(const Survey& survey, Readiness& readiness);

/// Builds one item, which takes the gravest state of its findings. Without any it stays unknown.
class ItemBuilder {
 public:
  ItemBuilder(Readiness& readiness, std::string id);

  void add(CheckState state, std::string_view finding, std::string remedy = {});
  void add_unread_settings(const Survey& survey);
  void mark_as_advice() { item().is_advice = true; }

 private:
  CheckItem& item() { return (*items_)[index_]; }

  std::vector<CheckItem>* items_;
  std::size_t index_;
};

/// Adds what a failsafe does. `when` is its occasion, such as "without RC".
void add_failsafe(ItemBuilder& item, std::string_view when,
                  const autopilot::FailsafeSetting& failsafe);

/// Whether SYS_STATUS has this part as in use, and not as healthy.
bool is_flagged_unhealthy(const Survey& survey, msg::MavSysStatusSensor bit);

inline constexpr const char* ask_again = "run the check again, or check it by hand";

}  // namespace mavloom::preflight
