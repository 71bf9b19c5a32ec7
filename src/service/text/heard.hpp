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

/// Events are missing here.
struct EventGap {};

/// One thing that came from a vehicle.
using Heard = std::variant<StatusText, msg::Event, EventGap>;

/// The request whose refusal the vehicle's checks may explain.
struct CheckQuestion {
  enum class Refused : std::uint8_t { arming, mode };

  Refused refused = Refused::arming;
  std::uint32_t custom_mode = 0;
};

/// What was heard, read with a catalogue that may be empty.
class HeardReading {
 public:
  HeardReading(const std::vector<Heard>& heard, autopilot::EventCatalogue catalogue);

  bool has_warning_text() const { return !texts_.empty(); }
  bool has_warning_event() const { return !warnings_.empty(); }

  /// Whether a warning has its reason in a report of checks, and none has come.
  bool lacks_report() const;
  std::size_t report_count() const { return reports_.size(); }

  Remarks remarks(const std::optional<CheckQuestion>& question) const;

 private:
  struct Said {
    std::size_t position = 0;
    std::string text;
  };

  std::vector<Said> said_in_texts(bool has_checks) const;
  std::vector<Said> said_in_events() const;
  std::vector<CheckQuestion> questions_in_events() const;
  std::vector<std::string> answer(const CheckQuestion& question) const;

  autopilot::EventCatalogue catalogue_;
  std::vector<std::pair<std::size_t, StatusText>> texts_;
  std::vector<std::pair<std::size_t, autopilot::InterpretedEvent>> warnings_;
  std::vector<autopilot::CheckReport> reports_;
};

}  // namespace mavloom::service
