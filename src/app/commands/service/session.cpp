#include "app/commands/service/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "app/cli/address_option.hpp"
#include "app/cli/console.hpp"
#include "app/cli/identity_options.hpp"
#include "mavloom/autopilot/sender.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/node/replay_check.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

// A message by satellite may take a minute each way, and PX4 reports about once a minute.
constexpr Duration high_latency_patience = std::chrono::minutes(2);

bool hears_a_device(const node::Ground& ground, wire::Address target) {
  return std::ranges::any_of(ground.senders(), [&](const node::HeardSender& sender) {
    const wire::Address address = sender.peer.address;
    return target.includes(address) && !autopilot::is_ground_system(address.system);
  });
}

node::HubOptions telling_notices(bool is_verbose) {
  return {.on_notice = [is_verbose](const node::Notice& notice) {
    if (notice.level == node::Notice::Level::warning) return warn(notice.text);
    if (is_verbose) say(notice.text);
  }};
}

}  // namespace

Session::Session(const node::GroundOptions& options, bool is_verbose)
    : hub_(loop_, telling_notices(is_verbose)),
      ground_(hub_, options),
      signal_(loop_, [this] { ground_.cancel(); }) {
  host().metadata_cache() = node::user_metadata_cache();
}

Outcome outcome_of(const service::Completion& verdict) {
  if (verdict.status == service::Status::failed) return failed(verdict.message);
  if (!verdict) return failed("unconfirmed: " + verdict.message);
  if (!verdict.message.empty()) say(verdict.message);
  return done();
}

Outcome print_result(std::string_view text) {
  const Result<> printed = print(text);
  return printed ? done() : failed(printed.error());
}

void ServiceCommand::declare(Arguments& arguments) {
  declare_own(arguments);
  if (const char* link = std::getenv("MAVLOOM_LINK")) link_ = link;
  arguments.text("--link", "LINK", link_,
                 "The way to the vehicle, such as udpin:0.0.0.0:14550 (MAVLOOM_LINK)");
  arguments.custom("--target", "SYSTEM[/COMPONENT]", "Which vehicle, or which part of it",
                   [this](const std::string& text) {
                     return parse_address_option(text).map([&](wire::Address target) {
                       target_ = target;
                       targets_system_zero_ = target.system == 0;
                     });
                   });
  declare_identity(arguments, options_);
  arguments.number("--timeout", "S", timeout_, 0.1, 86400,
                   "Give up after this long without a heartbeat (10) or without progress (20)");
  declare_force(arguments);
  arguments.flag("-v,--verbose", is_verbose_, "Say what the link is doing");
}

void ServiceCommand::declare_force(Arguments& arguments) {
  Argument* own = arguments.find("--force");
  if (own == nullptr) {
    arguments.flag("--force", is_force_given_,
                   "Talk to a device that calls itself system 0, which means everyone");
    return;
  }
  own->take = [this, take_own = std::move(own->take)](const std::string& text) {
    is_force_given_ = true;
    take_own_force_ = [take_own, text] { return take_own(text); };
    return Result<>();
  };
}

service::Completion ServiceCommand::check_vehicle(Session& session) const {
  if (need() <= Need::listening) return service::confirmed();
  if (session.peer().address.system == 0 && !is_force_given_) {
    return service::failed(
        service::FailureKind::refused,
        fmt::format("{0} calls itself system 0, so every vehicle on the link would obey what is "
                    "sent to it; give it an id of its own, or add --target {0} --force",
                    wire::to_text(session.peer().address)));
  }
  return session.host().check_peer(session.peer(), need() == Need::commands);
}

void ServiceCommand::declare_json(Arguments& arguments) {
  arguments.flag("--json", wants_json_, "Print the result as JSON");
}

Outcome ServiceCommand::conclude(const service::Completion& verdict, std::string_view text,
                                 const std::function<void(base::JsonWriter&)>& more) const {
  const Outcome outcome = outcome_of(verdict);
  if (!wants_json_) return verdict ? print_result(text) : outcome;
  std::string object;
  base::JsonWriter json(object);
  json.begin_object()
      .member("result", to_string(verdict.status))
      .member("cause", verdict ? std::nullopt : std::optional(to_string(verdict.cause)))
      .member("message", verdict.message);
  if (more) more(json);
  json.end_object();
  const Outcome printed = print_result(object + '\n');
  return verdict ? printed : outcome;
}

Outcome ServiceCommand::run() {
  if (const auto outcome = run_without_vehicle(!link_.empty())) return *outcome;
  if (link_.empty()) return wrong_usage("--link is required, unless MAVLOOM_LINK is set");
  Result<node::LinkConfig> link = node::parse_link(link_);
  if (!link) return wrong_usage(link.error());
  adapt_link(*link);
  // With --target 0, --force permits the address and no more, as every vehicle may obey.
  if (take_own_force_ && !targets_system_zero_) {
    if (const Result<> taken = take_own_force_(); !taken) return wrong_usage(taken.error());
  }
  if (Outcome prepared = prepare(); prepared.status != ExitStatus::done) return prepared;

  node::VehicleQuery query{target_, intent() == Intent::change};
  query.names_system_zero = targets_system_zero_;
  query.trusts_silent_autopilot = needs_no_state();
  if (link->shaping.high_latency.value_or(false)) query.timeout = high_latency_patience;
  if (timeout_) query.timeout = options_.patience = from_seconds(*timeout_);
  Session session(options_, is_verbose_);
  if (is_force_given_) session.host().allow_system_zero();
  node::ReplayCheck replays(session.hub_);
  if (const auto added = session.hub_.add_link(*link); !added) return failed(added.error());

  auto found = session.ground_.find_vehicle(query);
  if (found.cause == service::FailureKind::bad_request)
    found.message += "; choose one with --target";
  const bool goes_on_without = need() == Need::any_sender &&
                               found.cause == service::FailureKind::no_answer &&
                               hears_a_device(session.ground_, target_);
  if (!found && !goes_on_without) return conclude(found, {});
  session.vehicle_ = found.value;
  if (const service::Completion usable = check_vehicle(session); !usable)
    return conclude(usable, {});
  if (!timeout_ && session.host().is_high_latency(session.peer()))
    session.host().set_patience(high_latency_patience);
  if (is_verbose_ && found) {
    say("talking to " + wire::to_text(found.value.peer.address) + " as " +
        wire::to_text(session.host().address()));
  }
  Outcome outcome = run_in(session);
  if (const Result<> whole = replays.check(); !whole) return failed(whole.error());
  return outcome;
}

}  // namespace mavloom::app
