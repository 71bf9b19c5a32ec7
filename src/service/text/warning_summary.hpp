#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "mavloom/autopilot/event_interpreter.hpp"
#include "mavloom/service/text/remarks.hpp"
#include "mavloom/service/text/text.hpp"

namespace mavloom::service {

/// Marks a place at which events are missing.
struct EventGap {};

/// A text or an event that came from a vehicle, or a gap in its events.
using VehicleMessage = std::variant<StatusText, msg::Event, EventGap>;

/// The request whose refusal the vehicle's checks may explain.
struct CheckQuestion {
  enum class Refused : std::uint8_t { arming, mode };

  Refused refused = Refused::arming;
  std::uint32_t custom_mode = 0;
};

/// Picks the warnings and the reports of checks out of what a vehicle said. The catalogue that
/// gives events their words may be empty.
class WarningSummary {
 public:
  WarningSummary(const std::vector<VehicleMessage>& messages, autopilot::EventCatalogue catalogue);

  bool has_warning_text() const { return !texts_.empty(); }
  bool has_warning_event() const { return !warnings_.empty(); }

  /// Whether a warning has its reason in a report of checks, and none has come.
  bool lacks_report() const;
  std::size_t report_count() const { return reports_.size(); }

  Remarks remarks(const std::optional<CheckQuestion>& question) const;

 private:
  struct PlacedText {
    std::size_t position = 0;
    std::string text;
  };

  std::vector<PlacedText> text_warnings(bool has_checks) const;
  std::vector<PlacedText> event_warnings() const;
  std::vector<CheckQuestion> questions_in_events() const;
  std::vector<std::string> answer(const CheckQuestion& question) const;

  autopilot::EventCatalogue catalogue_;
  std::vector<std::pair<std::size_t, StatusText>> texts_;
  std::vector<std::pair<std::size_t, autopilot::InterpretedEvent>> warnings_;
  std::vector<autopilot::CheckReport> reports_;
};

}  // namespace mavloom::service
