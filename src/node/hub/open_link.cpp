#include "node/hub/open_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>
#include "mavloom/link/scheme_traits.hpp"

namespace mavloom::node {
namespace {

constexpr std::size_t max_departed_sources = 4096;
constexpr Duration least_expiry_interval = std::chrono::milliseconds(250);
constexpr Duration first_attempt_patience = std::chrono::seconds(1);
constexpr Duration limit_warning_interval = std::chrono::seconds(60);

route::LinkKind kind_of(const link::TransportConfig& transport) {
  // A replay of what stations sent is meant for an autopilot, so it is routed like a live link.
  if (link::traits_of(transport).is_replay && !transport.replay_ground)
    return route::LinkKind::replay;
  return link::traits_of(transport).is_serial ? route::LinkKind::serial : route::LinkKind::network;
}

void add_loss(std::map<wire::Address, monitor::SourceLoss>& totals, const PeerInput& input) {
  for (const monitor::SourceLoss& loss : input.loss().sources()) {
    monitor::SourceLoss& total = totals[loss.source];
    total.source = loss.source;
    total.received += loss.received;
    total.lost += loss.lost;
    total.is_thinned = total.is_thinned || loss.is_thinned;
  }
}

// This keeps the sources that sent the most frames. It halves the table, so that the table seldom
// needs trimming again.
void keep_busiest(std::map<wire::Address, monitor::SourceLoss>& totals) {
  std::vector<monitor::SourceLoss> all;
  all.reserve(totals.size());
  for (const auto& [source, total] : totals) all.push_back(total);
  const auto first_to_go = all.begin() + max_departed_sources / 2;
  std::ranges::nth_element(all, first_to_go, std::greater(), &monitor::SourceLoss::received);
  for (auto each = first_to_go; each != all.end(); ++each) totals.erase(each->source);
}

// This says whether a silent peer keeps its place on a full link. An autopilot may still be
// listening, but anybody can claim to be one. So it may stay silent for as long as it had been
// heard, from one to ten minutes.
bool outranks_newcomers(const PeerInput& input, Instant now) {
  const route::Port& port = input.output().port();
  const Duration grace = std::clamp<Duration>(input.last_heard() - port.opened,
                                              std::chrono::minutes(1), std::chrono::minutes(10));
  return port.leads_to_autopilot && now - input.last_heard() < grace;
}

}  // namespace

OpenLink::OpenLink(HubCore& core, LinkId id, LinkConfig config,
                   std::shared_ptr<signing::KeyFile> key)
    : link_{.core = core,
            .id = id,
            .config = config,
            .routing = core.router().add_link(config.name, kind_of(config.transport),
                                              std::move(config.policy)),
            .key = std::move(key)},
      expiry_timer_(core.loop().make_timer([this] { expire_peers(); })) {
  link_.routing.trusted = config.trusted;
  if (!link::traits_of(config.transport).is_replay) {
    link_.awaited_until = core.loop().now() + first_attempt_patience;
  }
  if (!link::traits_of(config.transport).listens) {
    lasting_output_ = std::make_shared<PeerOutput>(link_, config.name);
  }
}

Result<std::unique_ptr<OpenLink>> OpenLink::open(HubCore& core, LinkId id, LinkConfig config,
                                                 std::shared_ptr<signing::KeyFile> key) {
  std::unique_ptr<OpenLink> link(new OpenLink(core, id, std::move(config), std::move(key)));
  auto transport = core.loop().open(link->link_.config.transport, core.messages(), *link);
  if (!transport) return fail(transport.error());
  link->transport_ = std::move(*transport);
  return link;
}

OpenLink::~OpenLink() {
  inputs_.clear();
  outputs_.clear();
  lasting_output_.reset();
  transport_.reset();
  link_.core.router().remove_link(link_.routing);
}

link::PeerListener* OpenLink::on_peer(link::Peer& peer) {
  const bool is_far_end = lasting_output_ && peer.medium() == nullptr;
  if (!is_far_end && inputs_.size() >= link_.config.max_peers) {
    turn_away();
    return nullptr;
  }
  PeerInput::Owner& owner = *this;
  auto& input = inputs_[&peer] = std::make_unique<PeerInput>(owner, peer, output_for(peer));
  if (!is_far_end) {
    link_.core.notify(Notice::Level::debug,
                      fmt::format("{}: {} has come", link_.config.name, peer.address()));
  }
  return input.get();
}

std::shared_ptr<PeerOutput> OpenLink::output_for(link::Peer& peer) {
  if (const auto shared = outputs_.find(peer.medium()); shared != outputs_.end()) {
    return shared->second;
  }
  const auto output = lasting_output_ && lasting_output_->peer() == nullptr
                          ? lasting_output_
                          : std::make_shared<PeerOutput>(
                                link_, fmt::format("{} ({})", link_.config.name, peer.address()));
  outputs_[&peer] = output;
  output->connect(&peer);
  route::Router::reconnect(output->port(), link_.core.loop().now());
  return output;
}

void OpenLink::turn_away() {
  const Instant now = link_.core.loop().now();
  ++peers_refused_;
  is_full_ = true;
  expiry_timer_->set(std::min(expiry_timer_->deadline(), now + least_expiry_interval));
  if (now < next_limit_warning_) return;
  next_limit_warning_ = now + limit_warning_interval;
  link_.core.notify(Notice::Level::warning,
                    fmt::format("{}: turned a new peer away: the limit is {} (max-peers)",
                                link_.config.name, link_.config.max_peers));
}

void OpenLink::on_spoke(PeerInput& input) {
  if (&input == last_to_speak_ || !input.peer().is_connectionless()) return;
  if (!input.shares_output()) input.output().port().dormant = false;
  // Noise must not take the place of a peer that speaks MAVLink.
  if (input.has_spoken() || last_to_speak_ == nullptr || !last_to_speak_->has_spoken()) {
    last_to_speak_ = &input;
  }
  if (inputs_.size() > 1 && expiry_timer_->deadline() == never) {
    expiry_timer_->set(input.last_heard() + least_expiry_interval);
  }
}

bool OpenLink::has_timed_out(const PeerInput& input, Instant now) const {
  return now - input.last_heard() >= link_.config.peer_timeout;
}

void OpenLink::expire_peers() {
  const Instant now = link_.core.loop().now();
  const bool needs_room = std::exchange(is_full_, false);
  Instant next = never;
  std::vector<PeerInput*> gone;
  for (const auto& [peer, input] : inputs_) {
    const bool is_last = input.get() == last_to_speak_;
    const bool holds_only_place = needs_room && link_.config.max_peers == 1;
    if (!peer->is_connectionless() || (is_last && !holds_only_place)) continue;
    route::Port& port = input->output().port();
    if (!has_timed_out(*input, now) && (input->has_spoken() || !needs_room)) {
      next = std::min(next, later(input->last_heard(), link_.config.peer_timeout));
    } else if (!input->shares_output() && link_.core.router().is_last_known_route(port) &&
               (!needs_room || outranks_newcomers(*input, now))) {
      port.dormant = !is_last;
    } else {
      gone.push_back(input.get());
    }
  }
  for (PeerInput* input : gone) {
    link::Peer& peer = input->peer();
    remove(*input, "has timed out");
    peer.forget();
  }
  if (next != never) expiry_timer_->set(std::max(next, now + least_expiry_interval));
}

void OpenLink::on_closed(PeerInput& input) { remove(input, "has gone"); }

void OpenLink::remove(PeerInput& input, std::string_view how) {
  const link::Peer* peer = &input.peer();
  if (&input.output() != lasting_output_.get()) {
    link_.core.notify(Notice::Level::debug, fmt::format("{} {}", input.output().port().label, how));
  }
  add_loss(loss_of_departed_, input);
  if (loss_of_departed_.size() > max_departed_sources) keep_busiest(loss_of_departed_);
  if (last_to_speak_ == &input) last_to_speak_ = nullptr;
  outputs_.erase(peer);
  inputs_.erase(peer);
}

void OpenLink::on_state(link::State state, std::string_view detail) {
  const bool is_routine = state == link::State::up && state_ == link::State::connecting &&
                          link::traits_of(link_.config.transport).listens;
  const bool is_trouble =
      state == link::State::down || (state == link::State::connecting && !detail.empty());
  if (state != link::State::connecting || is_trouble) link_.awaited_until = {};
  state_ = state;
  state_detail_ = detail;
  if (!is_routine) {
    link_.core.notify(is_trouble ? Notice::Level::warning : Notice::Level::info,
                      fmt::format("{}: {}{}{}", link_.config.name, link::to_string(state),
                                  detail.empty() ? "" : ": ", detail));
  }
  for (Observer* observer : link_.core.observers()) observer->on_state(link_.id, state, detail);
}

void OpenLink::on_warning(std::string_view text) {
  link_.core.notify(Notice::Level::warning, fmt::format("{}: {}", link_.config.name, text));
}

bool OpenLink::is_congested() const {
  const auto is_awaited = [&](const auto& each) {
    const PeerOutput& output = *each.second;
    return output.peer() == nullptr && link_.core.loop().now() < output.link().awaited_until;
  };
  // A replay waits for new peers to be identified only before it begins, not for each that joins
  // later.
  const bool is_replay_to_begin = link_.routing.kind == route::LinkKind::replay && inputs_.empty();
  if (is_replay_to_begin && link_.core.router().is_identifying_peers(link_.core.loop().now())) {
    return true;
  }
  return link_.core.is_congested() || link_.core.holds_replays() ||
         std::ranges::any_of(link_.core.outputs(), is_awaited);
}

LinkStatistics OpenLink::statistics() const {
  LinkStatistics result{.id = link_.id,
                        .name = link_.config.name,
                        .spelling = link::to_string(link_.config.transport),
                        .group = link_.config.policy.group,
                        .state = state_,
                        .state_detail = state_detail_,
                        .local_port = local_port(),
                        .bytes_in = link_.bytes_in,
                        .bytes_out = link_.bytes_out,
                        .parser = link_.parser,
                        .dialect_differences = link_.differences,
                        .in = link_.routing.in,
                        .out = link_.routing.out,
                        .peers_refused = peers_refused_};
  LossBySource loss = loss_of_departed_;
  for (const auto& [peer, input] : inputs_) add_loss(loss, *input);
  for (const auto& [source, total] : loss) result.loss.push_back(total);

  for (const auto& port : link_.routing.ports) {
    const PeerOutput& output = *link_.core.outputs().at(port->serial);
    const link::Peer* peer = output.peer();
    result.peers.push_back({.id = port->serial,
                            .address = peer != nullptr ? peer->address() : "",
                            .active = peer != nullptr && !port->dormant,
                            .sources = port->heard,
                            .shaping = output.shaping_statistics()});
  }
  return result;
}

}  // namespace mavloom::node
