// This file reads the `[General]` section, and derives a hub's settings from it.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <limits>

#include "mavloom/base/ini.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/router_config.hpp"
#include "node/config/link_options.hpp"
#include "node/hub/link_set.hpp"

namespace mavloom::node {
namespace {

constexpr std::uint16_t routerd_tcp_port = 5760;
constexpr std::uint32_t routerd_baud = 115200;
constexpr std::int64_t any_size = std::numeric_limits<std::int64_t>::max();
constexpr double one_year = 365 * 86400.0;

template <class Target>
Result<> set_integer(Target& target, std::string_view text, std::int64_t max) {
  return c_integer_between(text, 0, max).map([&](std::int64_t v) {
    target = static_cast<Target>(v);
  });
}

template <class Target>
Result<> set_named(Target& target, std::string_view text,
                   std::initializer_list<std::pair<std::string_view, Target>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (base::is_same_key(name, text)) {
      target = value;
      return {};
    }
    names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
  }
  return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not one of {}", text, names));
}

Result<> set_recording_mode(bool& while_armed, std::string_view text) {
  return set_named(while_armed, text, {{"always", false}, {"while-armed", true}});
}

Result<> set_verbosity(RouterConfig& config, const OptionValue& value) {
  using enum Verbosity;
  return set_named(
      config.verbosity, value.text,
      {{"error", error}, {"warning", warning}, {"info", info}, {"debug", debug}, {"trace", debug}});
}

Result<> set_log_protocol(RouterConfig& config, const OptionValue& value) {
  using enum LogKeys::Protocol;
  return set_named(config.log.protocol, value.text,
                   {{"auto", automatic}, {"common", ulog}, {"ardupilotmega", dataflash}});
}

Result<> set_deduplication(RouterConfig& config, const OptionValue& value) {
  return c_integer_between(value.text, 0, 3'600'000).map([&](std::int64_t ms) {
    config.routing.deduplication_period = std::chrono::milliseconds(ms);
  });
}

Result<> set_dialect(RouterConfig& config, const OptionValue& value) {
  for (const std::string_view path : base::split(value.text, ',')) {
    config.dialect_files.emplace_back(base::trim(path));
  }
  return dialect::Dialect::load(config.dialect_files).map([&](const auto& loaded) {
    config.dialect = loaded;
  });
}

Result<> set_web_address(RouterConfig& config, const OptionValue& value) {
  config.web.address = base::is_same_key(value.text, "off") ? "" : value.text;
  return {};
}

Result<> set_web_names(RouterConfig& config, const OptionValue& value) {
  for (const std::string_view name : base::split(value.text, ',')) {
    if (!base::trim(name).empty()) config.web.names.emplace_back(base::trim(name));
  }
  return {};
}

struct GeneralKey {
  std::string_view name;
  Result<> (*set)(RouterConfig&, const OptionValue&);
};

constexpr GeneralKey general_keys[] = {
    {"TcpServerPort",
     [](auto& c, auto& v) { return set_integer(c.tcp_server_port, v.text, 65535); }},
    {"ReportStats", [](auto& c, auto& v) { return v.to(c.report_statistics); }},
    {"DebugLogLevel", set_verbosity},
    {"DeduplicationPeriod", set_deduplication},
    {"SnifferSysid",
     [](auto& c, auto& v) { return set_integer(c.routing.sniffer_system, v.text, 255); }},
    {"Log", [](auto& c, auto& v) { return v.to(c.log.folder); }},
    {"LogMode", [](auto& c, auto& v) { return set_recording_mode(c.log.while_armed, v.text); }},
    {"MavlinkDialect", set_log_protocol},
    {"LogSystemId", [](auto& c, auto& v) { return set_integer(c.log.system, v.text, 255); }},
    {"MinFreeSpace",
     [](auto& c, auto& v) { return set_integer(c.log.min_free_bytes, v.text, any_size); }},
    {"MaxLogFiles",
     [](auto& c, auto& v) { return set_integer(c.log.max_files, v.text, any_size); }},
    {"LogTelemetry", [](auto& c, auto& v) { return v.to(c.log.telemetry); }},

    {"Dialect", set_dialect},
    {"RouteTimeout",
     [](auto& c, auto& v) { return v.to_seconds(c.routing.route_timeout, 0.1, one_year); }},
    {"ReachUnheardComponents",
     [](auto& c, auto& v) { return v.to(c.routing.reach_unheard_components); }},
    {"Record", [](auto& c, auto& v) { return v.to(c.record.folder); }},
    {"RecordMode",
     [](auto& c, auto& v) { return set_recording_mode(c.record.while_armed, v.text); }},
    {"RecordFileBytes",
     [](auto& c, auto& v) { return set_integer(c.record.max_file_bytes, v.text, any_size); }},
    {"RecordFileSeconds",
     [](auto& c, auto& v) { return v.to_seconds(c.record.max_file_duration, 0, one_year); }},
    {"RecordMinFreeBytes",
     [](auto& c, auto& v) { return set_integer(c.record.min_free_bytes, v.text, any_size); }},
    {"RecordMaxFiles",
     [](auto& c, auto& v) { return set_integer(c.record.max_files, v.text, any_size); }},
    {"RecordDeleteOld", [](auto& c, auto& v) { return v.to(c.record.delete_old); }},
    {"Web", set_web_address},
    {"WebToken", [](auto& c, auto& v) { return v.to(c.web.token_file); }},
    {"WebName", set_web_names},
};

log::RecordingConfig telemetry_log_of(const LogKeys& keys) {
  return {.folder = keys.folder,
          .while_armed = keys.while_armed,
          .min_free_bytes = keys.min_free_bytes,
          .max_files = keys.max_files,
          .delete_old = true,
          .numbered = true};
}

}  // namespace

Result<std::int64_t> c_integer_between(std::string_view text, std::int64_t min, std::int64_t max) {
  std::int64_t octal = 0;
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, octal, 8);
  const bool is_octal = text.starts_with('0') && read.ec == std::errc() && read.ptr == end;
  return base::integer_between(is_octal ? std::to_string(octal) : std::string(text), min, max);
}

Result<bool> set_general_key(RouterConfig& config, std::string_view key, std::string_view value) {
  const auto* found = std::ranges::find_if(
      general_keys, [&](const GeneralKey& each) { return base::is_same_key(each.name, key); });
  if (found == std::end(general_keys)) return false;
  if (value.empty()) return fail(ErrorCode::invalid_data, "the value is missing");
  return found->set(config, {value}).map([] { return true; });
}

RouterConfig::RouterConfig(Defaults whose) : defaults(whose) {
  if (defaults == Defaults::mavloom) return;
  tcp_server_port = routerd_tcp_port;
  routing.reach_unheard_components = false;
}

LinkConfig RouterConfig::endpoint(link::Scheme scheme) const {
  LinkConfig link{.transport = {.scheme = scheme}};
  link.transport.coalesce = defaults == Defaults::mavloom;
  link.transport.follow_sender = link::traits_of(scheme).has_one_destination;
  link.transport.any_sender = link.transport.follow_sender && defaults == Defaults::mavlink_router;
  link.transport.bauds = {routerd_baud};
  return link;
}

Result<HubConfig> RouterConfig::to_hub_config() const {
  HubConfig hub{.links = links, .routing = routing, .recorded_system = log.system};
  if (tcp_server_port != 0) {
    hub.links.push_back(
        {.transport = {.scheme = link::Scheme::tcp_in, .address = "::", .port = tcp_server_port},
         .optional = true});
  }
  if (log.telemetry && !log.folder.empty()) hub.recording = telemetry_log_of(log);
  if (!record.folder.empty()) {
    if (hub.recording)
      return fail(ErrorCode::invalid_data,
                  "Record and LogTelemetry both ask for a telemetry log: keep one");
    hub.recording = record;
  }
  return check_links(hub.links).map([&] { return hub; });
}

}  // namespace mavloom::node
