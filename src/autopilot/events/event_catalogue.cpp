#include "mavloom/autopilot/event_catalogue.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <vector>

#include "autopilot/events/event_format.hpp"
#include "autopilot/metadata_json.hpp"

namespace mavloom::autopilot {
namespace {

constexpr std::size_t event_argument_bytes = std::tuple_size_v<decltype(msg::Event::arguments)>;
constexpr std::uint64_t max_event_sub_id = 0xFFFFFF;

// These bound the work for each event. PX4's longest pattern has 600 bytes, and its longest
// name 60.
constexpr std::size_t max_event_pattern_bytes = 2 * EventCatalogue::max_text_bytes;
constexpr std::size_t max_event_name_bytes = 200;

struct EventDefinition {
  std::string name;
  std::string group;
  EventRole role;
  std::string message;
  std::string description;
  std::vector<EventArgument> arguments;
};

// Numbers are the keys of objects, and so are written as text.
std::optional<std::uint64_t> key_as_number(std::string_view key) {
  const bool is_negative = key.starts_with('-');
  if (is_negative) key.remove_prefix(1);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
  if (error != std::errc() || end != key.data() + key.size()) return std::nullopt;
  return is_negative ? 0 - number : number;
}

std::string short_name_in(const nlohmann::json& object, std::string_view member) {
  return json_text(object, member).substr(0, max_event_name_bytes);
}

EventRole event_role_of(std::string_view group, std::string_view type) {
  if (group == "default") {
    return type == "append_health_and_arming_messages" ? EventRole::message_with_checks
                                                       : EventRole::message;
  }
  if (group != "arming_check" && group != "health") return EventRole::other;
  if (type != "summary") return EventRole::check;
  return group == "health" ? EventRole::report_end : EventRole::report_start;
}

}  // namespace

struct EventCatalogue::Content {
  void add_enums(const nlohmann::json& component) {
    const std::string space = short_name_in(component, "namespace") + "::";
    for (const auto& [name, json] : json_members(component, "enums")) {
      const auto type = EventNumberType::named(json_text(json, "type"));
      if (!type) continue;
      EventEnum read{*type, json_member(json, "is_bitfield") == true,
                     json.contains("separator") ? short_name_in(json, "separator") : "|"};
      for (const auto& [key, entry] : json_members(json, "entries")) {
        if (const auto value = key_as_number(key))
          read.words[*value] = json_text(entry, "description").substr(0, max_text_bytes);
      }
      enums.emplace(space + name, std::move(read));
    }
  }

  void add_events(std::uint64_t component_id, const nlohmann::json& component) {
    const std::string space = short_name_in(component, "namespace") + "::";
    for (const auto& [group, members] : json_members(component, "event_groups")) {
      for (const auto& [key, json] : json_members(members, "events")) {
        const auto sub_id = key_as_number(key);
        auto arguments = arguments_of(json, space);
        if (!sub_id || !arguments || !json_member(json, "message").is_string()) continue;
        events.emplace(
            static_cast<std::uint32_t>(component_id << 24U | (*sub_id & max_event_sub_id)),
            EventDefinition{short_name_in(json, "name"), group.substr(0, max_event_name_bytes),
                            event_role_of(group, json_text(json, "type")),
                            json_text(json, "message").substr(0, max_event_pattern_bytes),
                            json_text(json, "description").substr(0, max_event_pattern_bytes),
                            std::move(*arguments)});
      }
    }
  }

  // Empty if an argument's type is unknown, as the offsets of the later ones are then unknown too.
  std::optional<std::vector<EventArgument>> arguments_of(const nlohmann::json& event,
                                                         const std::string& space) const {
    std::vector<EventArgument> arguments;
    std::size_t offset = 0;
    for (const nlohmann::json& json : json_elements(event, "arguments")) {
      const std::string name = json_text(json, "type");
      if (const auto type = EventNumberType::named(name)) {
        arguments.push_back({*type, offset});
      } else {
        const auto found = enums.find(name.find("::") == std::string::npos ? space + name : name);
        if (found == enums.end()) return std::nullopt;
        arguments.push_back({found->second.type, offset, &found->second});
      }
      offset += arguments.back().type.size;
      if (offset > event_argument_bytes) return std::nullopt;
    }
    return arguments;
  }

  void add_mode_groups(const nlohmann::json& component) {
    constexpr std::uint64_t max_groups = 64;
    const nlohmann::json& json = json_member(component, "navigation_mode_groups");
    for (const auto& [key, modes] : json_members(json, "groups")) {
      const auto place = key_as_number(key);
      if (!place || *place >= max_groups) continue;
      for (const nlohmann::json& mode : modes) {
        if (mode.is_number_unsigned())
          mode_groups.emplace(mode.get<std::uint32_t>(), std::uint64_t{1} << *place);
      }
    }
  }

  const EventDefinition* find(std::uint32_t id) const {
    const auto found = events.find(id);
    return found == events.end() ? nullptr : &found->second;
  }

  std::map<std::string, EventEnum> enums;  // By "namespace::name".
  std::map<std::uint32_t, EventDefinition> events;
  std::map<std::uint32_t, std::uint64_t> mode_groups;
};

Result<EventCatalogue> EventCatalogue::read(std::string_view file) {
  const auto json = parse_metadata_json(file);
  if (!json) return fail(json.error());
  if (!json_member(*json, "components").is_object())
    return fail(ErrorCode::invalid_data, "the event metadata has no object 'components'");
  const auto content = std::make_shared<Content>();
  const auto& components = json_members(*json, "components");
  // An event may use another component's enum.
  for (const auto& [key, component] : components) content->add_enums(component);
  for (const auto& [key, component] : components) {
    const auto id = key_as_number(key);
    if (!id || *id > UINT8_MAX) continue;
    content->add_events(*id, component);
    content->add_mode_groups(component);
  }
  EventCatalogue catalogue;
  catalogue.content_ = content;
  return catalogue;
}

std::size_t EventCatalogue::size() const { return content_ ? content_->events.size() : 0; }

std::optional<EventWords> EventCatalogue::words_of(const msg::Event& event,
                                                   std::string_view profile) const {
  const EventDefinition* definition = content_ ? content_->find(event.id) : nullptr;
  if (definition == nullptr) return std::nullopt;
  const std::vector<EventArgument>& arguments = definition->arguments;
  const auto value = [&](std::size_t index) {
    return index < arguments.size() ? arguments[index].value_in(event.arguments) : 0;
  };
  EventWords words{definition->name,
                   definition->group,
                   definition->role,
                   format_event_text(definition->message, arguments, event.arguments, profile),
                   format_event_text(definition->description, arguments, event.arguments, profile),
                   value(0)};
  if (words.role == EventRole::report_start) {
    words.can_arm = value(3);
    words.can_run = value(4);
  }
  return words;
}

std::optional<std::uint64_t> EventCatalogue::mode_group_of(std::uint32_t custom_mode) const {
  if (!content_) return std::nullopt;
  const auto found = content_->mode_groups.find(custom_mode);
  return found == content_->mode_groups.end() ? std::nullopt : std::optional(found->second);
}

std::string EventCatalogue::modes_of(const msg::Event& check) const {
  constexpr std::size_t max_named_modes = 4;
  const EventDefinition* definition = content_ ? content_->find(check.id) : nullptr;
  if (definition == nullptr || definition->role != EventRole::check) return {};
  if (definition->arguments.empty() || definition->arguments[0].enumeration == nullptr) return {};
  const std::uint64_t groups = definition->arguments[0].value_in(check.arguments);
  const auto& known = definition->arguments[0].enumeration->words;
  std::string names;
  std::size_t count = 0;
  for (std::uint64_t group = 1; group != 0; group <<= 1U) {
    const auto found = known.find(group);
    if ((groups & group) == 0 || found == known.end()) continue;
    if (++count <= max_named_modes)
      names += (count == 1 ? "" : ", ") + found->second.substr(0, max_event_name_bytes);
  }
  if (count > max_named_modes) names += " and " + std::to_string(count - max_named_modes) + " more";
  return 2 * count > known.size() ? std::string() : names;
}

}  // namespace mavloom::autopilot
