#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "node/hub/inlet.hpp"

namespace mavloom::node {

/// One link of a hub, and the coming and going of its peers.
class OpenLink final : link::TransportListener, Inlet::Owner {
 public:
  /// `config.name` is set.
  static Result<std::unique_ptr<OpenLink>> open(Switchboard& board, LinkId id, LinkConfig config,
                                                std::shared_ptr<signing::KeyFile> key);
  ~OpenLink() override;

  LinkContext& context() { return link_; }
  std::uint16_t local_port() const { return transport_->local_port(); }
  link::State state() const { return state_; }
  const std::string& state_detail() const { return state_detail_; }
  LinkStatistics statistics() const;

 private:
  using LossBySource = std::map<wire::Address, monitor::SourceLoss>;

  OpenLink(Switchboard& board, LinkId id, LinkConfig config, std::shared_ptr<signing::KeyFile> key);

  link::PeerListener* on_peer(link::Peer& peer) override;
  void on_state(link::State state, std::string_view detail) override;
  void on_warning(std::string_view text) override;
  bool is_congested() const override;
  void on_spoke(Inlet& inlet) override;
  void on_closed(Inlet& inlet) override;

  std::shared_ptr<Outlet> outlet_for(link::Peer& peer);
  void turn_away();
  void expire_peers();
  bool has_timed_out(const Inlet& inlet, Instant now) const;
  void remove(Inlet& inlet, std::string_view how);

  LinkContext link_;
  link::State state_ = link::State::connecting;
  std::string state_detail_;

  /// The one outlet of a link that has a single far end.
  std::shared_ptr<Outlet> lasting_outlet_;
  std::unordered_map<const link::Peer*, std::shared_ptr<Outlet>> outlets_;
  std::unordered_map<const link::Peer*, std::unique_ptr<Inlet>> inlets_;
  /// It times out only to free a link's only place: silence is no reason to stop sending.
  const Inlet* last_to_speak_ = nullptr;
  std::unique_ptr<link::Timer> expiry_timer_;
  bool is_full_ = false;
  std::uint64_t peers_refused_ = 0;
  Instant next_limit_warning_;
  LossBySource loss_of_departed_;

  std::unique_ptr<link::Transport> transport_;
};

}  // namespace mavloom::node
