#include "node/config/link_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/ini.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "node/shaping/options.hpp"

namespace mavloom::node {
namespace {

using Links = LinkOption::Links;
using Setter = Result<> (*)(LinkConfig&, const OptionValue&);
using route::Filter;
using route::IdFilter;
using route::LinkPolicy;

constexpr double one_day = 86400;

constexpr LinkOption flag(std::string_view name, Setter set, Links links = Links::all) {
  return {name, set, links, true};
}

template <Filter LinkPolicy::* Way, IdFilter Filter::* Ids,
          std::vector<std::uint32_t> IdFilter::* List>
Result<> set_filter(LinkConfig& link, const OptionValue& value) {
  auto& list = link.policy.*Way.*Ids.*List;
  return Ids == &Filter::messages ? value.to_messages(list) : value.to_numbers(list, 0, 255);
}

Result<> set_version(LinkConfig& link, const OptionValue& value) {
  if (base::equal_ignoring_case(value.text, "auto")) {
    link.version.reset();
  } else if (value.text == "1" || value.text == "2") {
    link.version = value.text == "1" ? wire::Version::v1 : wire::Version::v2;
  } else {
    return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not 1, 2 or auto", value.text));
  }
  return {};
}

Result<> set_speed(LinkConfig& link, const OptionValue& value) {
  link.transport.speed.reset();
  if (base::equal_ignoring_case(value.text, "max")) return {};
  return base::number_between(value.text, 0.001, 1e6).map([&](double v) {
    link.transport.speed = v;
  });
}

Result<> set_max_peers(LinkConfig& link, const OptionValue& value) {
  return base::integer_between(value.text, 1, 1'000'000).map([&](auto n) { link.max_peers = n; });
}

Result<> set_follow_sender(LinkConfig& link, const OptionValue& value) {
  return value.to(link.transport.follow_sender).map([&] {
    link.transport.any_sender |= link.transport.follow_sender;
  });
}

constexpr auto in = &LinkPolicy::in;
constexpr auto out = &LinkPolicy::out;
constexpr auto allow = &IdFilter::allow;
constexpr auto block = &IdFilter::block;

constexpr LinkOption option_table[] = {
    {"name", [](auto& link, auto& value) { return value.to(link.name); }},
    {"group", [](auto& link, auto& value) { return value.to(link.policy.group); }},
    flag("readonly", [](auto& link, auto& value) { return value.to(link.policy.readonly); }),
    flag("isolate", [](auto& link, auto& value) { return value.to(link.policy.isolate); }),
    flag("forward", [](auto& link, auto& value) { return value.to(link.policy.forward); }),
    flag("heartbeats",
         [](auto& link, auto& value) { return value.to(link.policy.forward_heartbeats); }),
    flag("wait", [](auto& link, auto& value) { return value.to(link.policy.wait_for_peer); }),
    flag("optional", [](auto& link, auto& value) { return value.to(link.optional); }),
    {"version", set_version},
    {"max-peers", set_max_peers},

    {"budget", set_budget},
    {"bulk-share", set_bulk_share},
    {"cap", set_caps},
    {"priority", set_priorities},
    {"min-rate", set_min_rates},
    flag("steer", [](auto& link, auto& value) { return value.to(link.shaping.steer.emplace()); }),
    flag("renumber", [](auto& link, auto& value) { return value.to(link.shaping.renumber); }),
    flag("arbitrate", [](auto& link, auto& value) { return value.to(link.shaping.arbitrate); }),
    flag("high-latency",
         [](auto& link, auto& value) { return value.to(link.shaping.high_latency.emplace()); }),
    {"mode", set_mode},
    {"streams", set_streams},

    {"key", [](auto& link, auto& value) { return value.to(link.signing.key_file); }},
    {"key-state", [](auto& link, auto& value) { return value.to(link.signing.state_file); }},
    flag("require-signed", [](auto& link, auto& value) { return value.to(link.signing.require); }),
    flag("sign", [](auto& link, auto& value) { return value.to(link.signing.sign); }),
    flag("trusted", [](auto& link, auto& value) { return value.to(link.trusted); }),

    {"allow-msg-id-in", set_filter<in, &Filter::messages, allow>},
    {"allow-msg-id-out", set_filter<out, &Filter::messages, allow>},
    {"block-msg-id-in", set_filter<in, &Filter::messages, block>},
    {"block-msg-id-out", set_filter<out, &Filter::messages, block>},
    {"allow-src-sys-in", set_filter<in, &Filter::systems, allow>},
    {"allow-src-sys-out", set_filter<out, &Filter::systems, allow>},
    {"block-src-sys-in", set_filter<in, &Filter::systems, block>},
    {"block-src-sys-out", set_filter<out, &Filter::systems, block>},
    {"allow-src-comp-in", set_filter<in, &Filter::components, allow>},
    {"allow-src-comp-out", set_filter<out, &Filter::components, allow>},
    {"block-src-comp-in", set_filter<in, &Filter::components, block>},
    {"block-src-comp-out", set_filter<out, &Filter::components, block>},

    flag(
        "coalesce", [](auto& link, auto& value) { return value.to(link.transport.coalesce); },
        Links::some),
    {"peer-timeout",
     [](auto& link, auto& value) { return value.to_seconds(link.peer_timeout, 1, 365 * one_day); },
     Links::some},
    flag(
        "any-sender", [](auto& link, auto& value) { return value.to(link.transport.any_sender); },
        Links::some),
    flag("follow-sender", set_follow_sender, Links::some),
    {"retry-timeout",
     [](auto& link, auto& value) {
       return value.to_seconds(link.transport.max_retry_interval, 0, one_day);
     },
     Links::some},
    {"baud",
     [](auto& link, auto& value) {
       return value.to_numbers(link.transport.bauds, 50, 100'000'000);
     },
     Links::some},
    flag(
        "flow-control",
        [](auto& link, auto& value) { return value.to(link.transport.flow_control); }, Links::some),
    {"speed", set_speed, Links::some},
    flag(
        "ground", [](auto& link, auto& value) { return value.to(link.transport.replay_ground); },
        Links::some),
};

Result<> set_option(LinkConfig& config, std::string_view text, const dialect::Dialect* dialect) {
  const std::size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  const LinkOption* option = find_link_option(name);
  if (option == nullptr || !option->applies_to(config.transport.scheme)) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("this link has no option '{}'. It has: {}", name,
                            option_names(config.transport.scheme)));
  }
  const bool stands_alone = equals == std::string_view::npos;
  if (stands_alone ? !option->is_flag : equals + 1 == text.size()) {
    return fail(ErrorCode::invalid_argument, fmt::format("{} needs a value", name));
  }
  return option->set(config, {stands_alone ? "true" : text.substr(equals + 1), dialect})
      .map_error([&](const Error& error) { return error.within(name); });
}

}  // namespace

bool LinkOption::applies_to(link::Scheme scheme) const {
  return links == Links::all || link::traits_of(scheme).has_own_option(name);
}

std::span<const LinkOption> link_options() { return option_table; }

std::string option_names(link::Scheme scheme) {
  std::string names;
  for (const LinkOption& option : link_options()) {
    if (option.applies_to(scheme))
      names += fmt::format("{}{}", names.empty() ? "" : ", ", option.name);
  }
  return names;
}

const LinkOption* find_link_option(std::string_view name) {
  const auto options = link_options();
  const auto found = std::ranges::find_if(
      options, [&](const LinkOption& option) { return base::is_same_key(option.name, name); });
  return found == options.end() ? nullptr : &*found;
}

Result<> check_options(const LinkConfig& config) {
  if (config.version == wire::Version::v1 && !config.signing.key_file.empty() &&
      config.signing.sign) {
    return fail(ErrorCode::invalid_argument,
                "MAVLink 1 cannot be signed: leave out the version or the key");
  }
  return {};
}

Result<LinkConfig> parse_link(std::string_view spelling, const dialect::Dialect* dialect) {
  const std::size_t mark = spelling.find('?');
  auto transport = link::parse_transport(spelling.substr(0, mark));
  if (!transport) return fail(transport.error());
  LinkConfig config{.transport = std::move(*transport)};
  if (mark == std::string_view::npos) return config;

  Result<> outcome;
  for (const std::string_view option : base::split(spelling.substr(mark + 1), '&')) {
    if (outcome && !option.empty()) outcome = set_option(config, option, dialect);
  }
  if (outcome) outcome = check_options(config);
  if (!outcome)
    return fail(outcome.error().code,
                fmt::format("{}: {}", spelling.substr(0, mark), outcome.error().message));
  return config;
}

}  // namespace mavloom::node
