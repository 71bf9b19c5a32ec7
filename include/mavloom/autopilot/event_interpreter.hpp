#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/autopilot/event_catalogue.hpp"
#include "mavloom/messages/enums/mav_severity.hpp"

namespace mavloom::autopilot {

struct FailingCheck {
  std::string text;
  msg::MavSeverity severity{};
  std::uint64_t mode_groups = UINT64_MAX;  ///< Where it applies, as bits.
};

/// The state of a vehicle's arming and health checks. Without metadata its mode groups are unknown,
/// and every check applies everywhere.
struct CheckReport {
  std::uint64_t can_arm = 0;  ///< Mode groups, as bits.
  std::uint64_t can_run = 0;
  std::vector<FailingCheck> checks;

  /// The checks that apply to a mode group, or all if that is unknown. The most severe come first.
  /// PX4 does not mark those that only warn, and gives them for every mode.
  std::vector<FailingCheck> failing_in(std::optional<std::uint64_t> mode_group) const;
};

struct InterpretedEvent {
  msg::Event event;
  std::optional<EventWords> words;  ///< Empty if the catalogue does not have it.
  EventRole role = EventRole::message;

  /// One line: its message, with the checks that are its reason or the modes that it concerns. An
  /// unknown event is given by number. It is not always safe for a terminal.
  std::string text;

  /// Whether to show it to a person. What is meant for programs is not shown, nor is a check that
  /// already failed in the report before.
  bool is_news = false;

  /// Whether it is a check that fails only for some modes, which may never be used.
  bool is_for_some_modes = false;
};

/// Puts one component's events into words, and follows its reports of checks.
class EventInterpreter {
 public:
  /// The most checks that are kept for each part of a report. PX4 sends up to 14.
  static constexpr std::size_t max_checks = 64;
  static constexpr std::size_t max_parts = 8;

  explicit EventInterpreter(EventCatalogue catalogue = {}) : catalogue_(std::move(catalogue)) {}

  /// Interprets the next event. Pass each event once, in order.
  InterpretedEvent take(const msg::Event& event);

  /// Reports that events were lost here. The report under way and the one before it are discarded.
  void note_gap();

  /// The latest complete report, if there is one.
  std::optional<CheckReport> report() const;

 private:
  EventRole role_by_id(std::uint32_t id) const;
  void take_check(InterpretedEvent& check);
  void add_reasons(InterpretedEvent& message) const;

  EventCatalogue catalogue_;
  std::map<std::uint64_t, CheckReport> parts_;
  std::optional<CheckReport> open_;
  std::uint64_t open_part_ = 0;
};

}  // namespace mavloom::autopilot
