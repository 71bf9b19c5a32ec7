#include "web/hub_reading.hpp"

#include <algorithm>
#include <set>

#include "mavloom/base/text.hpp"
#include "mavloom/monitor/json.hpp"
#include "mavloom/node/statistics_text.hpp"

namespace mavloom::web {
namespace {

// With `?system=`, the page asks to be spared what it would not show of a fleet. It gives a whole
// panel to each of this many vehicles, and otherwise only to the chosen one.
constexpr std::size_t most_vehicles_in_full = 3;

// The system that `?system=` names, or the first vehicle's if it names none.
std::optional<std::uint32_t> chosen_system(const HubReading& reading, const Request& request) {
  const auto wanted = request.parameter("system");
  if (!wanted) return std::nullopt;
  const Result<std::int64_t> named = base::integer_between(*wanted, 1, UINT32_MAX);
  if (named) return static_cast<std::uint32_t>(*named);
  return reading.vehicles.empty() ? 0 : reading.vehicles.front().status.source.system;
}

void write_vehicles(base::JsonWriter& json, const HubReading& reading,
                    std::optional<std::uint32_t> chosen) {
  const bool is_narrowed = chosen && reading.vehicles.size() > most_vehicles_in_full;
  json.key("vehicles").begin_array();
  for (const node::WatchedVehicle& vehicle : reading.vehicles) {
    if (!is_narrowed || vehicle.status.source.system == *chosen) {
      node::write_json(json, vehicle);
      continue;
    }
    node::WatchedVehicle brief{vehicle.status, vehicle.links, {}, vehicle.lacks_event_words};
    brief.status.texts.clear();
    node::write_json(json, brief);
  }
  json.end_array();
}

// Leaves out the rows and streams of other vehicles. Those of stations and radios stay.
monitor::Snapshot narrowed_to(std::uint32_t chosen, monitor::Snapshot snapshot,
                              const HubReading& reading) {
  std::set<std::uint32_t> others;
  for (const node::WatchedVehicle& each : reading.vehicles)
    others.insert(each.status.source.system);
  others.erase(chosen);
  const auto is_of_another = [&](const auto& row) { return others.contains(row.source.system); };
  std::erase_if(snapshot.rows, is_of_another);
  if (snapshot.diagnosis) std::erase_if(snapshot.diagnosis->streams, is_of_another);
  return snapshot;
}

void write_live_snapshot(base::JsonWriter& json, const monitor::Snapshot& snapshot,
                         const HubReading& reading, std::optional<std::uint32_t> chosen) {
  if (!chosen || snapshot.rows.size() <= monitor::max_rows)
    return monitor::write_json(json.key("snapshot"), snapshot);
  const monitor::Snapshot narrowed = narrowed_to(*chosen, snapshot, reading);
  json.member("rows_left_out", snapshot.rows.size() - narrowed.rows.size());
  monitor::write_json(json.key("snapshot"), narrowed);
}

const monitor::Snapshot* snapshot_for(const HubReading& reading, const Request& request) {
  const std::optional<node::LinkId> link = reading.link_for(request);
  const auto found = link ? reading.snapshots.find(*link) : reading.snapshots.end();
  return found == reading.snapshots.end() ? nullptr : &found->second;
}

}  // namespace

std::optional<node::LinkId> HubReading::link_for(const Request& request) const {
  const std::vector<node::LinkStatistics>& links = statistics.links;
  auto found = std::ranges::max_element(links, {}, [](const auto& link) { return link.in.frames; });
  if (const auto wanted = request.parameter("link")) {
    const std::optional<std::int64_t> id = base::parse_integer(*wanted);
    found = std::ranges::find_if(links, [&](const auto& link) { return link.id == id; });
    if (found == links.end())
      found = std::ranges::find(links, *wanted, &node::LinkStatistics::name);
  }
  return found == links.end() ? std::nullopt : std::optional(found->id);
}

Response statistics_response(const HubReading& reading, const Request& /*request*/) {
  std::string text;
  base::JsonWriter json(text);
  node::write_json(json, reading.statistics, reading.dialect);
  return json_response(std::move(text));
}

Response metrics_response(const HubReading& reading, const Request& /*request*/) {
  return {HttpStatus::ok, "text/plain; version=0.0.4; charset=utf-8",
          node::to_metrics(reading.statistics)};
}

Response snapshot_response(const HubReading& reading, const Request& request) {
  const monitor::Snapshot* snapshot = snapshot_for(reading, request);
  if (snapshot == nullptr) {
    return refusal(HttpStatus::not_found, "No such link. /api/statistics lists them.");
  }
  return json_response(to_json(*snapshot));
}

Response vehicles_response(const HubReading& reading, const Request& request) {
  std::string text;
  base::JsonWriter json(text);
  write_vehicles(json.begin_object(), reading, chosen_system(reading, request));
  json.end_object();
  return json_response(std::move(text));
}

Response live_response(const HubReading& reading, const Request& request) {
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().member("time_s", to_seconds(reading.statistics.time.time_since_epoch()));
  node::write_json(json.key("statistics"), reading.statistics, reading.dialect);
  if (const auto& news = reading.announcement)
    json.key("announcement")
        .begin_object()
        .member("text", news->text)
        .member("url", news->url)
        .member("is_warning", news->is_warning)
        .end_object();
  const std::optional<std::uint32_t> chosen = chosen_system(reading, request);
  write_vehicles(json, reading, chosen);
  json.member("link", reading.link_for(request));
  if (const monitor::Snapshot* snapshot = snapshot_for(reading, request)) {
    write_live_snapshot(json, *snapshot, reading, chosen);
  } else {
    json.key("snapshot").null();
  }
  json.end_object();
  return json_response(std::move(text));
}

}  // namespace mavloom::web
