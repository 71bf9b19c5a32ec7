#include "app/commands/link/listen_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mavloom/log/log_files.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {

void ListenOptions::declare(Arguments& arguments) {
  constexpr double a_year = 365 * 24 * 3600;
  arguments.integer("--baud", "RATE", baud, 50, 100'000'000,
                    "The slowest serial line on the way, if it is not the link itself");
  arguments.texts(
      "--rate", "NAME=HZ", rates,
      "A rate that was asked for, such as ATTITUDE=50 or ALL=4. Repeat it, or use commas");
  arguments.flag("--passive", passive, "Send nothing. A SiK radio may then not report");
  arguments.number("--duration", "S", seconds, 0, a_year,
                   "Stop after this many seconds of the link or the log");
  arguments.flag("--json", json, "Print JSON at the end, a line a link");
  declare_identity(arguments, identity);
  dialect.declare(arguments);
}

Result<bool> ListenOptions::is_log() const {
  const auto log = std::ranges::find_if(sources, names_a_log);
  if (log == sources.end()) return false;
  if (sources.size() == 1) return true;
  return fail(ErrorCode::invalid_argument,
              fmt::format("give one log, or only links; file:{} would replay it as a link", *log));
}

Result<std::vector<node::LinkConfig>> ListenOptions::links(
    const dialect::Dialect& definitions) const {
  std::vector<node::LinkConfig> configs;
  for (const std::string& spelling : sources) {
    Result<node::LinkConfig> config = node::parse_link(spelling, &definitions);
    if (!config) return fail(config.error());
    configs.push_back(std::move(*config));
  }
  return configs;
}

std::optional<Duration> ListenOptions::duration() const {
  return seconds ? std::optional(from_seconds(*seconds)) : std::nullopt;
}

Result<monitor::DoctorOptions> ListenOptions::doctor_options(
    const dialect::Dialect& definitions) const {
  monitor::DoctorOptions options{.option_names = {"--rate", "--baud", "--dialect"}};
  if (baud != 0) options.baud = baud;
  for (const std::string& list : rates) {
    if (const Result<> added = node::add_requested_rates(options, list, definitions); !added)
      return fail(added.error().within("--rate"));
  }
  return options;
}

node::InspectorOptions ListenOptions::inspector_options(const dialect::Dialect& definitions,
                                                        NoticeHandler on_notice) const {
  return {.hub = {definitions, std::move(on_notice)}, .is_passive = passive, .identity = identity};
}

Result<> ListenOptions::open(node::Inspector& inspector, std::vector<node::LinkConfig> configs,
                             const NoticeHandler& on_notice) const {
  const bool withholds_heartbeat = std::ranges::all_of(
      configs, [](const auto& link) { return link.shaping.high_latency.value_or(false); });
  if (Result<> opened = inspector.open(std::move(configs)); !opened) return opened;
  if (const auto address = inspector.heartbeat_address(); address && !withholds_heartbeat) {
    on_notice({.text = fmt::format("sending {} as {}; --passive sends nothing",
                                   identity.is_station
                                       ? "a ground station's heartbeat, which failsafes count,"
                                       : "a heartbeat, not a ground station's,",
                                   wire::to_text(*address))});
  }
  return {};
}

bool names_a_log(const std::string& argument) {
  std::error_code absent;
  const std::filesystem::file_status status = std::filesystem::status(argument, absent);
  if (exists(status)) return !is_character_file(status);
  if (log::file_behind(argument) != argument) return true;
  // The name must decide, because an absent device is waited for but an absent log is an error.
  if (argument.find(':') != std::string::npos) return false;
  const std::string name = base::to_lower(argument);
  return name.ends_with("log") || log::kind_of_name(name) != log::NameKind::other ||
         !link::parse_transport(argument.substr(0, argument.find('?')));
}

}  // namespace mavloom::app
