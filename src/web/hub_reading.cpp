#include "web/hub_reading.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/monitor/json.hpp"
#include "mavloom/node/statistics_text.hpp"

namespace mavloom::web {
namespace {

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
        .end_object();
  json.member("link", reading.link_for(request)).key("snapshot");
  if (const monitor::Snapshot* snapshot = snapshot_for(reading, request)) {
    monitor::write_json(json, *snapshot);
  } else {
    json.null();
  }
  json.end_object();
  return json_response(std::move(text));
}

}  // namespace mavloom::web
