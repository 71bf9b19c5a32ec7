#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/inspect.hpp"
#include "node/hub/added_links.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {

struct Inspector::Parts final : Observer {
  Parts(EventLoop& loop, InspectorOptions given)
      : options(std::move(given)),
        hub(loop, options.hub),
        watch(hub, {.always = true, .doctor = options.doctor, .max_rows = options.max_rows}) {}

  void on_state(LinkId /*link*/, link::State state, std::string_view /*detail*/) override {
    if (state == link::State::finished && --unfinished_links == 0) hub.loop().stop();
  }

  InspectorOptions options;
  Hub hub;
  Watch watch;
  std::optional<Ground> presence;
  std::size_t unfinished_links = 0;
  Subscription observation;
};

Inspector::Inspector(EventLoop& loop, InspectorOptions options)
    : parts_(std::make_unique<Parts>(loop, std::move(options))) {}
Inspector::~Inspector() = default;

Hub& Inspector::hub() { return parts_->hub; }
Watch& Inspector::watch() { return parts_->watch; }

Result<> Inspector::open(std::vector<LinkConfig> links) {
  AddedLinks added(hub());
  bool is_live = false;
  for (LinkConfig& config : links) {
    config.policy.forward = false;
    config.policy.ends_here = true;
    is_live = is_live || !link::traits_of(config.transport).is_replay;
    if (const Result<LinkId> link = added.add(config); !link) return fail(link.error());
  }
  added.keep();
  parts_->unfinished_links += links.size();
  if (is_live && !parts_->options.is_passive && !parts_->presence)
    parts_->presence.emplace(hub(), parts_->options.identity);
  return {};
}

std::optional<wire::Address> Inspector::heartbeat_address() const {
  return parts_->presence ? std::optional(parts_->presence->heartbeat_address()) : std::nullopt;
}

void Inspector::stop_when_finished() { parts_->observation = hub().observe(*parts_); }

std::vector<monitor::Snapshot> Inspector::snapshots() {
  std::vector<monitor::Snapshot> all;
  for (LinkSnapshot& link : watch().snapshots()) all.push_back(std::move(link.snapshot));
  return all;
}

Result<> check_any_was_read(const std::vector<monitor::Snapshot>& links) {
  const auto is_unread = [](const monitor::Snapshot& link) {
    return link.error && link.rows.empty() && link.parse_errors == 0;
  };
  if (links.empty() || !std::ranges::all_of(links, is_unread)) return {};
  return fail(ErrorCode::io, fmt::format("{}: {}", links.front().link, *links.front().error));
}

Result<> add_requested_rates(monitor::DoctorOptions& doctor, std::string_view list,
                             const dialect::Dialect& dialect) {
  for (const std::string_view item : base::split(list, ',')) {
    const std::vector<std::string_view> parts =
        base::split(item, item.find('=') == std::string_view::npos ? ':' : '=');
    if (parts.size() != 2)
      return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not NAME=HZ", item));
    const auto named = messages_named(base::trim(parts[0]), &dialect);
    if (!named) return fail(named.error());
    const Result<double> hz = base::number_between(base::trim(parts[1]), 0.001, 100'000);
    if (!hz) return fail(hz.error());
    for (const wire::MessageId id : named->ids)
      (named->is_group ? doctor.group_rates : doctor.rates)[id] = *hz;
  }
  return {};
}

}  // namespace mavloom::node
