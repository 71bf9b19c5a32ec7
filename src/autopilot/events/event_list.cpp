#include "mavloom/autopilot/event_list.hpp"

#include <algorithm>
#include <utility>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/json_writer.hpp"

namespace mavloom::autopilot {
namespace {

constexpr const char* mode_groups_type = "navigation_mode_group_t";
constexpr const char* components_type = "health_component_t";
constexpr auto protocol_level = static_cast<msg::MavSeverity>(8);

// A report's start holds its part's number, two sets of components, and then these.
constexpr std::size_t can_arm_offset = 9;
constexpr std::size_t can_run_offset = 13;

void put_mode_groups(msg::Event& event, std::size_t offset, std::uint32_t groups) {
  for (std::size_t at = 0; at < sizeof(groups); ++at)
    event.arguments[offset + at] = static_cast<std::uint8_t>(groups >> (8 * at));
}

void write_event_definition(base::JsonWriter& json, const EventList::Message& event,
                            bool is_summary = false) {
  json.key(std::to_string(px4_event_id(event.name) & 0xFFFFFFU)).begin_object();
  json.member("name", event.name).member("message", event.pattern);
  if (is_summary) json.member("type", "summary");
  json.key("arguments").begin_array();
  for (std::size_t index = 0; index < event.argument_types.size(); ++index) {
    json.begin_object().member("name", "arg" + std::to_string(index));
    json.member("type", event.argument_types[index]).end_object();
  }
  json.end_array().end_object();
}

void write_event_bitfield(base::JsonWriter& json, std::string_view type,
                          const std::vector<std::string>& names) {
  json.key(type).begin_object().member("type", "uint32_t").member("is_bitfield", true);
  json.key("entries").begin_object();
  for (std::size_t place = 0; place < names.size(); ++place) {
    json.key(std::to_string(1U << place)).begin_object();
    json.member("name", names[place]).member("description", names[place]).end_object();
  }
  json.end_object().end_object();
}

}  // namespace

EventList::EventList(std::vector<Mode> modes, std::vector<Message> messages,
                     std::vector<Check> checks)
    : modes_(std::move(modes)), messages_(std::move(messages)), checks_(std::move(checks)) {
  modes_.resize(std::min(modes_.size(), max_modes));
}

std::string EventList::metadata() const {
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().member("version", 2).key("components").begin_object();
  json.key("1").begin_object().member("namespace", "vehicle");
  json.key("supported_protocols").begin_array().value("health_and_arming_check").end_array();

  std::vector<std::string> mode_names;
  json.key("navigation_mode_groups").begin_object().key("groups").begin_object();
  for (const Mode& mode : modes_) {
    json.key(std::to_string(mode_names.size())).begin_array().value(mode.custom_mode).end_array();
    mode_names.push_back(mode.name);
  }
  json.end_object().end_object();

  json.key("enums").begin_object();
  write_event_bitfield(json, mode_groups_type, mode_names);
  write_event_bitfield(json, components_type, {"none"});
  json.end_object();

  json.key("event_groups").begin_object();
  json.key("default").begin_object().key("events").begin_object();
  for (const Message& message : messages_) write_event_definition(json, message);
  json.end_object().end_object();

  json.key("arming_check").begin_object().key("events").begin_object();
  write_event_definition(
      json,
      {std::string(px4_report_start),
       "A report of checks begins",
       {"uint8_t", components_type, components_type, mode_groups_type, mode_groups_type}},
      true);
  for (const Check& check : checks_)
    write_event_definition(json, {check.name, check.message, {mode_groups_type, "uint8_t"}});
  json.end_object().end_object();

  json.key("health").begin_object().key("events").begin_object();
  write_event_definition(json,
                         {std::string(px4_report_end),
                          "The report of checks ends",
                          {"uint8_t", components_type, components_type, components_type}},
                         true);
  json.end_object().end_object();

  json.end_object().end_object().end_object().end_object();
  return text;
}

msg::Event EventList::event(std::string_view name, msg::MavSeverity severity,
                            std::span<const std::uint8_t> arguments) {
  const auto level = static_cast<unsigned>(severity);
  msg::Event made{.id = px4_event_id(name),
                  .log_levels = static_cast<std::uint8_t>(level << 4U | level)};
  std::ranges::copy(arguments.first(std::min(arguments.size(), made.arguments.size())),
                    made.arguments.begin());
  return made;
}

std::vector<msg::Event> EventList::report(const std::vector<Failure>& failures) const {
  std::vector<msg::Event> events{event(px4_report_start, protocol_level)};
  std::uint32_t can_arm = UINT32_MAX;
  std::uint32_t can_run = UINT32_MAX;
  for (const Failure& failure : failures) {
    const std::uint32_t groups = groups_of(failure.custom_modes);
    if (failure.stops_arming) can_arm &= ~groups;
    if (failure.stops_flying) can_run &= ~groups;
    events.push_back(event(failure.name, failure.severity));
    put_mode_groups(events.back(), 0, groups);
  }
  put_mode_groups(events.front(), can_arm_offset, can_arm);
  put_mode_groups(events.front(), can_run_offset, can_run);
  events.push_back(event(px4_report_end, protocol_level));
  return events;
}

std::uint32_t EventList::groups_of(const std::vector<std::uint32_t>& custom_modes) const {
  if (custom_modes.empty()) return UINT32_MAX;
  std::uint32_t groups = 0;
  for (std::size_t place = 0; place < modes_.size(); ++place) {
    if (std::ranges::count(custom_modes, modes_[place].custom_mode) > 0) groups |= 1U << place;
  }
  return groups;
}

}  // namespace mavloom::autopilot
