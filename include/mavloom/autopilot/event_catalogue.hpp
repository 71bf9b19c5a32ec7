#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/messages/event.hpp"

namespace mavloom::autopilot {

/// What an event is for. A report of checks is a start, the checks that fail, and an end.
enum class EventRole : std::uint8_t {
  message,
  message_with_checks,  ///< Its reason is the checks that fail in the mode of its first argument.
  report_start,
  check,
  report_end,
  other,  ///< Of a group that is meant for programs, such as calibration.
};

/// An event's texts. They are as the metadata has them, so they are not always safe for a terminal.
struct EventWords {
  std::string name;
  std::string group;
  EventRole role = EventRole::message;
  std::string message;
  std::string description;  ///< Longer, perhaps of several lines, and often empty.

  /// The number of a report's part, a check's mode groups as bits, or a `custom_mode`.
  std::uint64_t first_argument = 0;

  /// For a report's start, the mode groups in which the vehicle can arm, and can fly.
  std::uint64_t can_arm = 0;
  std::uint64_t can_run = 0;
};

/// A component's event metadata: the words of its events. Copies share their content.
class EventCatalogue {
 public:
  /// A message or description is cut at this length, and then ends in "[...]".
  static constexpr std::size_t max_text_bytes = 2000;

  /// An empty catalogue, which knows no event.
  EventCatalogue() = default;

  /// Reads the content of a metadata file, packed or not. A malformed definition is skipped.
  static Result<EventCatalogue> read(std::string_view file);

  std::size_t size() const;

  /// The event's texts with its arguments filled in, or empty if it is unknown. The profile "dev"
  /// adds advice on parameters to descriptions, which "normal" leaves out.
  std::optional<EventWords> words_of(const msg::Event& event,
                                     std::string_view profile = "dev") const;

  /// The bit of the group that a heartbeat's `custom_mode` belongs to.
  std::optional<std::uint64_t> mode_group_of(std::uint32_t custom_mode) const;

  /// The modes that a check concerns, in words. Empty if that is most of them.
  std::string modes_of(const msg::Event& check) const;

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
};

}  // namespace mavloom::autopilot
