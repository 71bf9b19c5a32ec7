#include "app/commands/link/inspect_session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "app/cli/console.hpp"
#include "app/commands/link/inspect_log.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {

void ListenOptions::declare(Arguments& arguments) {
  constexpr double a_year = 365 * 24 * 3600;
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

ListenSession::ListenSession(node::EventLoop& loop, const dialect::Dialect& dialect,
                             node::WatchOptions watch_options, NoticeHandler on_notice)
    : on_notice_(std::move(on_notice)),
      interrupt_(loop.on_signal(SIGINT, [this] { interrupt(); })),
      terminate_(loop.on_signal(SIGTERM, [this] { interrupt(); })),
      hub_(loop, {dialect, on_notice_}),
      watch_(hub_, std::move(watch_options)) {}

Result<> ListenSession::open(std::vector<node::LinkConfig> links, const ListenOptions& options) {
  bool is_live = false;
  for (node::LinkConfig& config : links) {
    config.policy.forward = false;
    is_live = is_live || config.transport.scheme != link::Scheme::file;
    const Result<node::LinkId> added = hub_.add_link(config);
    if (!added) return fail(added.error());
    ++unfinished_links_;
  }
  if (is_live && !options.passive) {
    presence_.emplace(hub_, options.identity);
    on_notice_({.text = fmt::format("sending {} as {}; --passive sends nothing",
                                    options.identity.is_station
                                        ? "a ground station's heartbeat, which failsafes count,"
                                        : "a heartbeat, not a ground station's,",
                                    wire::to_text(presence_->heartbeat_address()))});
  }
  return {};
}

std::vector<monitor::Snapshot> ListenSession::snapshots() {
  std::vector<monitor::Snapshot> all;
  for (node::LinkSnapshot& link : watch_.snapshots()) all.push_back(std::move(link.snapshot));
  return all;
}

void ListenSession::interrupt() {
  is_interrupted_ = true;
  hub_.loop().stop();
}

void ListenSession::on_state(node::LinkId /*link*/, link::State state,
                             std::string_view /*detail*/) {
  if (state == link::State::finished && --unfinished_links_ == 0) hub_.loop().stop();
}

Result<> check_any_was_read(const std::vector<monitor::Snapshot>& links) {
  const auto is_unread = [](const monitor::Snapshot& link) {
    return link.error && link.rows.empty() && link.parse_errors == 0;
  };
  if (links.empty() || !std::ranges::all_of(links, is_unread)) return {};
  return fail(ErrorCode::io, fmt::format("{}: {}", links.front().link, *links.front().error));
}

void say_notice(const node::Notice& notice) {
  if (notice.level == node::Notice::Level::warning) warn(notice.text);
  if (notice.level == node::Notice::Level::info) say(notice.text);
}

}  // namespace mavloom::app
