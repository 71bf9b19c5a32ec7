#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "node/hub/peer_input.hpp"

namespace mavloom::node {

/// One link of a hub. It makes an input and an output for each peer, and removes peers that close
/// or time out.
class OpenLink final : link::TransportListener, PeerInput::Owner {
 public:
  /// Opens the link. `config.name` must be set.
  static Result<std::unique_ptr<OpenLink>> open(HubCore& core, LinkId id, LinkConfig config,
                                                std::shared_ptr<signing::KeyFile> key);
  ~OpenLink() override;

  LinkContext& context() { return link_; }
  std::uint16_t local_port() const { return transport_->local_port(); }
  link::State state() const { return state_; }
  const std::string& state_detail() const { return state_detail_; }
  LinkStatistics statistics() const;

 private:
  using LossBySource = std::map<wire::Address, monitor::SourceLoss>;

  OpenLink(HubCore& core, LinkId id, LinkConfig config, std::shared_ptr<signing::KeyFile> key);

  link::PeerListener* on_peer(link::Peer& peer) override;
  void on_state(link::State state, std::string_view detail) override;
  void on_warning(std::string_view text) override;
  bool is_congested() const override;
  void on_spoke(PeerInput& input) override;
  void on_closed(PeerInput& input) override;

  std::shared_ptr<PeerOutput> output_for(link::Peer& peer);
  void turn_away();
  void expire_peers();
  bool has_timed_out(const PeerInput& input, Instant now) const;
  void remove(PeerInput& input, std::string_view how);

  LinkContext link_;
  link::State state_ = link::State::connecting;
  std::string state_detail_;

  /// The output of a link that has a single far end. It stays while the link is down.
  std::shared_ptr<PeerOutput> lasting_output_;
  std::unordered_map<const link::Peer*, std::shared_ptr<PeerOutput>> outputs_;
  std::unordered_map<const link::Peer*, std::unique_ptr<PeerInput>> inputs_;
  /// This peer times out only if the link has room for one peer and another wants it. Otherwise its
  /// silence is no reason to stop sending.
  const PeerInput* last_to_speak_ = nullptr;
  std::unique_ptr<link::Timer> expiry_timer_;
  bool is_full_ = false;
  std::uint64_t peers_refused_ = 0;
  Instant next_limit_warning_;
  LossBySource loss_of_departed_;

  std::unique_ptr<link::Transport> transport_;
};

}  // namespace mavloom::node
