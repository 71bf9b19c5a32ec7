#include "log/contents/identity.hpp"

#include <fmt/core.h>

#include <array>

#include "log/bytes.hpp"
#include "log/contents/named_fields.hpp"
#include "log/tlog/heartbeat.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"
#include "mavloom/autopilot/station.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {
namespace {

// The version holds major, minor, patch and the kind of release, a byte each.
std::string release_text(std::int64_t version) {
  if (version <= 0xFF) return {};
  constexpr std::array kinds = {"-dev", "-alpha", "-beta", "-rc"};
  const auto byte = [&](unsigned index) { return (version >> (8 * index)) & 0xFF; };
  return fmt::format("{}.{}.{}{}", byte(3), byte(2), byte(1),
                     byte(0) == 0xFF ? "" : kinds[byte(0) / 64]);
}

}  // namespace

std::string_view vehicle_in_banner(std::string_view text) {
  const std::size_t version = text.find(" V");
  if (version == std::string_view::npos || version != text.find(' ') ||
      text.find_first_of("0123456789", version) != version + 2) {
    return {};
  }
  const std::string product = base::to_lower(text.substr(0, version));
  for (const std::string_view vehicle : {"copter", "plane", "rover", "sub", "tracker", "blimp"}) {
    if (product.find(vehicle) != std::string::npos) return vehicle;
  }
  return {};
}

bool Identity::is_told_by(const RecordType& type) {
  const std::string& name = type.name;
  if (type.message == nullptr) return name == "MSG" || name == "VER";
  return tells_sender_kind(name) || name == "STATUSTEXT" || name == "AUTOPILOT_VERSION";
}

void Identity::see_heartbeat(wire::Frame frame, SenderFacts& facts) const {
  const SenderKind kind(frame);
  facts.is_ground_station = kind.is_ground_station();
  if (!kind.is_autopilot()) return;
  if (kind.type) facts.mav_type = *kind.type;
  if (facts.autopilot_heartbeats++ > 0) return;
  if (kind.is_px4()) facts.system = "PX4";
  if (kind.is_ardupilot()) facts.system = "ArduPilot";
}

void Identity::see_record(const Record& record) {
  SenderFacts& facts = facts_[record.source.value_or(wire::Address{})];
  const std::string& name = record.type->name;
  if (tells_sender_kind(name)) return see_heartbeat(*record.frame(), facts);
  if (name == "AUTOPILOT_VERSION") {
    facts.release = release_text(integer_named(record, "flight_sw_version"));
  } else if (name == "VER") {
    if (!text_named(record, "FWS").empty()) facts.banner = text_named(record, "FWS");
  } else if (facts.banner.empty()) {
    const std::string_view text = text_named(record, name == "MSG" ? "Message" : "text");
    if (!vehicle_in_banner(text).empty()) facts.banner = base::trim(text);
  }
}

void Identity::see_header(const Entry& entry) {
  SenderFacts& facts = facts_[{}];
  if (format_ != Format::ulog) {
    const std::string_view line = as_text(entry.record.payload).substr(0, 100);
    const std::string_view title = base::trim(line.substr(0, line.find_first_of(",;\t")));
    if (!vehicle_in_banner(title).empty()) facts.banner = title;
    return;
  }
  const char letter = ulog::letter_of(entry);
  if (letter != 'I' && letter != 'P') return;
  const auto pair = ulog::parse_key_value(letter, entry.record.payload);
  const std::string_view key = pair->key.name;
  if (key == "MAV_TYPE") facts.mav_type = pair->number().integer();
  if (key == "sys_name") facts.system = until_nul(as_text(pair->value));
  if (key == "ver_sw") facts.commit = until_nul(as_text(pair->value)).substr(0, 8);
  if (key == "ver_sw_release") facts.release = release_text(pair->number().integer());
}

bool Identity::is_autopilot(wire::Address source) const {
  const auto found = facts_.find(source);
  return found != facts_.end() && found->second.autopilot_heartbeats > 0;
}

bool Identity::is_ground_station(wire::Address source) const {
  const auto found = facts_.find(source);
  return !is_autopilot(source) && (source.system == autopilot::station_system ||
                                   (found != facts_.end() && found->second.is_ground_station));
}

std::string Identity::name_of_vehicle(const SenderFacts& facts) const {
  const dialect::Enum* types = dialect_.enumeration("MAV_TYPE");
  if (!facts.mav_type || types == nullptr) return std::string(vehicle_in_banner(facts.banner));
  std::string name = base::to_lower(types->value_text(*facts.mav_type));
  std::replace(name.begin(), name.end(), '_', ' ');
  return name;
}

void Identity::describe(Summary& summary) const {
  const auto rank = [](const auto& sender) {
    return std::pair(sender.second.autopilot_heartbeats, !sender.second.banner.empty());
  };
  const auto best = std::ranges::max_element(facts_, {}, rank);
  if (best == facts_.end()) return;
  const auto& [source, facts] = *best;
  if (is_telemetry(format_)) {
    if (facts.autopilot_heartbeats == 0 && facts.banner.empty()) return;
    summary.vehicle_source = source;
  }
  summary.vehicle = name_of_vehicle(facts);
  summary.firmware = facts.banner;
  if (!facts.banner.empty()) return;
  summary.firmware = base::trim(facts.system + ' ' + facts.release);
  if (!facts.commit.empty()) summary.firmware += fmt::format(" ({})", facts.commit);
}

}  // namespace mavloom::log
