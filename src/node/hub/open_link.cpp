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
  // Whoever replays what stations sent means it for an autopilot.
  if (link::traits_of(transport).is_replay && !transport.replay_ground)
    return route::LinkKind::replay;
  return link::traits_of(transport).is_serial ? route::LinkKind::serial : route::LinkKind::network;
}

void add_loss(std::map<wire::Address, monitor::SourceLoss>& totals, const Inlet& inlet) {
  for (const monitor::SourceLoss& loss : inlet.loss().sources()) {
    monitor::SourceLoss& total = totals[loss.source];
    total.source = loss.source;
    total.received += loss.received;
    total.lost += loss.lost;
    total.is_thinned = total.is_thinned || loss.is_thinned;
  }
}

// By half, so that it is seldom needed.
void keep_busiest(std::map<wire::Address, monitor::SourceLoss>& totals) {
  std::vector<monitor::SourceLoss> all;
  all.reserve(totals.size());
  for (const auto& [source, total] : totals) all.push_back(total);
  const auto first_to_go = all.begin() + max_departed_sources / 2;
  std::ranges::nth_element(all, first_to_go, std::greater(), &monitor::SourceLoss::received);
  for (auto each = first_to_go; each != all.end(); ++each) totals.erase(each->source);
}

// Whether a silent peer keeps its place on a full link. An autopilot may still be listening, but
// anybody can claim to be one, so it has as long again as it was heard.
bool outranks_newcomers(const Inlet& inlet, Instant now) {
  const route::Port& port = inlet.outlet().port();
  const Duration grace = std::clamp<Duration>(inlet.last_heard() - port.opened,
                                              std::chrono::minutes(1), std::chrono::minutes(10));
  return port.leads_to_autopilot && now - inlet.last_heard() < grace;
}

}  // namespace

OpenLink::OpenLink(Switchboard& board, LinkId id, LinkConfig config,
                   std::shared_ptr<signing::KeyFile> key)
    : link_{.board = board,
            .id = id,
            .config = config,
            .routing = board.router().add_link(config.name, kind_of(config.transport),
                                               std::move(config.policy)),
            .key = std::move(key)},
      expiry_timer_(board.loop().make_timer([this] { expire_peers(); })) {
  link_.routing.trusted = config.trusted;
  if (!link::traits_of(config.transport).is_replay) {
    link_.awaited_until = board.loop().now() + first_attempt_patience;
  }
  if (!link::traits_of(config.transport).listens) {
    lasting_outlet_ = std::make_shared<Outlet>(link_, config.name);
  }
}

Result<std::unique_ptr<OpenLink>> OpenLink::open(Switchboard& board, LinkId id, LinkConfig config,
                                                 std::shared_ptr<signing::KeyFile> key) {
  std::unique_ptr<OpenLink> link(new OpenLink(board, id, std::move(config), std::move(key)));
  auto transport = board.loop().open(link->link_.config.transport, board.messages(), *link);
  if (!transport) return fail(transport.error());
  link->transport_ = std::move(*transport);
  return link;
}

OpenLink::~OpenLink() {
  inlets_.clear();
  outlets_.clear();
  lasting_outlet_.reset();
  transport_.reset();
  link_.board.router().remove_link(link_.routing);
}

link::PeerListener* OpenLink::on_peer(link::Peer& peer) {
  const bool is_far_end = lasting_outlet_ && peer.medium() == nullptr;
  if (!is_far_end && inlets_.size() >= link_.config.max_peers) {
    turn_away();
    return nullptr;
  }
  Inlet::Owner& owner = *this;
  auto& inlet = inlets_[&peer] = std::make_unique<Inlet>(owner, peer, outlet_for(peer));
  if (!is_far_end) {
    link_.board.notify(Notice::Level::debug,
                       fmt::format("{}: {} has come", link_.config.name, peer.address()));
  }
  return inlet.get();
}

std::shared_ptr<Outlet> OpenLink::outlet_for(link::Peer& peer) {
  if (const auto shared = outlets_.find(peer.medium()); shared != outlets_.end()) {
    return shared->second;
  }
  const auto outlet = lasting_outlet_ && lasting_outlet_->peer() == nullptr
                          ? lasting_outlet_
                          : std::make_shared<Outlet>(
                                link_, fmt::format("{} ({})", link_.config.name, peer.address()));
  outlets_[&peer] = outlet;
  outlet->connect(&peer);
  route::Router::reconnect(outlet->port(), link_.board.loop().now());
  return outlet;
}

void OpenLink::turn_away() {
  const Instant now = link_.board.loop().now();
  ++peers_refused_;
  is_full_ = true;
  expiry_timer_->set(std::min(expiry_timer_->deadline(), now + least_expiry_interval));
  if (now < next_limit_warning_) return;
  next_limit_warning_ = now + limit_warning_interval;
  link_.board.notify(Notice::Level::warning,
                     fmt::format("{}: turned a new peer away: the limit is {} (max-peers)",
                                 link_.config.name, link_.config.max_peers));
}

void OpenLink::on_spoke(Inlet& inlet) {
  if (&inlet == last_to_speak_ || !inlet.peer().is_connectionless()) return;
  if (!inlet.shares_outlet()) inlet.outlet().port().dormant = false;
  // Noise must not take the place of a peer that speaks MAVLink.
  if (inlet.has_spoken() || last_to_speak_ == nullptr || !last_to_speak_->has_spoken()) {
    last_to_speak_ = &inlet;
  }
  if (inlets_.size() > 1 && expiry_timer_->deadline() == never) {
    expiry_timer_->set(inlet.last_heard() + least_expiry_interval);
  }
}

bool OpenLink::has_timed_out(const Inlet& inlet, Instant now) const {
  return now - inlet.last_heard() >= link_.config.peer_timeout;
}

void OpenLink::expire_peers() {
  const Instant now = link_.board.loop().now();
  const bool needs_room = std::exchange(is_full_, false);
  Instant next = never;
  std::vector<Inlet*> gone;
  for (const auto& [peer, inlet] : inlets_) {
    const bool is_last = inlet.get() == last_to_speak_;
    const bool holds_only_place = needs_room && link_.config.max_peers == 1;
    if (!peer->is_connectionless() || (is_last && !holds_only_place)) continue;
    route::Port& port = inlet->outlet().port();
    if (!has_timed_out(*inlet, now) && (inlet->has_spoken() || !needs_room)) {
      next = std::min(next, later(inlet->last_heard(), link_.config.peer_timeout));
    } else if (!inlet->shares_outlet() && link_.board.router().is_last_known_route(port) &&
               (!needs_room || outranks_newcomers(*inlet, now))) {
      port.dormant = !is_last;
    } else {
      gone.push_back(inlet.get());
    }
  }
  for (Inlet* inlet : gone) {
    link::Peer& peer = inlet->peer();
    remove(*inlet, "has timed out");
    peer.forget();
  }
  if (next != never) expiry_timer_->set(std::max(next, now + least_expiry_interval));
}

void OpenLink::on_closed(Inlet& inlet) { remove(inlet, "has gone"); }

void OpenLink::remove(Inlet& inlet, std::string_view how) {
  const link::Peer* peer = &inlet.peer();
  if (&inlet.outlet() != lasting_outlet_.get()) {
    link_.board.notify(Notice::Level::debug,
                       fmt::format("{} {}", inlet.outlet().port().label, how));
  }
  add_loss(loss_of_departed_, inlet);
  if (loss_of_departed_.size() > max_departed_sources) keep_busiest(loss_of_departed_);
  if (last_to_speak_ == &inlet) last_to_speak_ = nullptr;
  outlets_.erase(peer);
  inlets_.erase(peer);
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
    link_.board.notify(is_trouble ? Notice::Level::warning : Notice::Level::info,
                       fmt::format("{}: {}{}{}", link_.config.name, link::to_string(state),
                                   detail.empty() ? "" : ": ", detail));
  }
  for (Observer* observer : link_.board.observers()) observer->on_state(link_.id, state, detail);
}

void OpenLink::on_warning(std::string_view text) {
  link_.board.notify(Notice::Level::warning, fmt::format("{}: {}", link_.config.name, text));
}

bool OpenLink::is_congested() const {
  const auto is_awaited = [&](const auto& each) {
    const Outlet& outlet = *each.second;
    return outlet.peer() == nullptr && link_.board.loop().now() < outlet.link().awaited_until;
  };
  // Once it plays, a replay does not stop for each peer that joins.
  const bool is_replay_to_begin = link_.routing.kind == route::LinkKind::replay && inlets_.empty();
  if (is_replay_to_begin && link_.board.router().is_identifying_peers(link_.board.loop().now())) {
    return true;
  }
  return link_.board.is_congested() || std::ranges::any_of(link_.board.outlets(), is_awaited);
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
  for (const auto& [peer, inlet] : inlets_) add_loss(loss, *inlet);
  for (const auto& [source, total] : loss) result.loss.push_back(total);

  for (const auto& port : link_.routing.ports) {
    const Outlet& outlet = *link_.board.outlets().at(port->serial);
    const link::Peer* peer = outlet.peer();
    result.peers.push_back({.id = port->serial,
                            .address = peer != nullptr ? peer->address() : "",
                            .active = peer != nullptr && !port->dormant,
                            .sources = port->heard,
                            .shaping = outlet.shaping_statistics()});
  }
  return result;
}

}  // namespace mavloom::node
