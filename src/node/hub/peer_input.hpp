#pragma once

#include <functional>
#include <memory>

#include "mavloom/wire/parser.hpp"
#include "monitor/loss_tracker.hpp"
#include "node/hub/peer_output.hpp"
#include "node/hub/wrong_key_detector.hpp"

namespace mavloom::node {

/// Handles what one peer sends: it parses the bytes, counts loss and damage, checks signatures, and
/// hands the frames to the router.
///
/// Noise can look like the start of a long frame, and make the parser hold back the real frames
/// behind it. They are released at the end of a datagram, after `silence`, or when the peer closes.
class PeerInput final : public link::PeerListener, wire::Parser::MismatchListener {
 public:
  /// How long a line must be quiet before frames behind a false start are let out.
  static constexpr Duration silence = std::chrono::milliseconds(50);

  class Owner {
   public:
    /// The peer has sent bytes.
    virtual void on_spoke(PeerInput& input) = 0;
    /// The peer has closed. This call may destroy the input.
    virtual void on_closed(PeerInput& input) = 0;

   protected:
    ~Owner() = default;
  };

  PeerInput(Owner& owner, link::Peer& peer, std::shared_ptr<PeerOutput> output);

  link::Peer& peer() const { return peer_; }
  PeerOutput& output() const { return *output_; }
  /// Whether the peer is answered through a medium that it shares with others.
  bool shares_output() const { return output_->peer() != &peer_; }
  bool has_spoken() const { return has_spoken_; }
  Instant last_heard() const { return last_heard_; }
  const monitor::LossTracker& loss() const { return loss_; }

  void on_bytes(wire::Bytes bytes, bool ends_datagram) override;
  void on_drained() override { output_->on_drained(); }
  void on_unsent(std::size_t frames, std::string_view cause) override;
  void on_closed() override;

 private:
  Crossing crossing(Instant now) const { return {link_.id, output_->port().serial, now}; }
  void take(wire::Frame frame, const Crossing& at);
  void on_mismatch(wire::Frame frame) override;
  bool passes_signature_check(wire::Frame frame, Instant now);
  void warn_of_signature(wire::Address source, std::string_view explanation, Instant now);
  void pause(wire::Gap gap, const Crossing& at);
  void on_silence_timer();
  void count(const Crossing& at);
  void report_differences();

  Owner& owner_;
  link::Peer& peer_;
  std::shared_ptr<PeerOutput> output_;
  LinkContext& link_;
  wire::Parser parser_;
  wire::ParserCounters counted_;  ///< What has been added to the link's counters.
  monitor::LossTracker loss_;
  WrongKeyDetector wrong_keys_;
  std::unique_ptr<link::Timer> silence_timer_;
  Instant last_heard_;
  Instant parsing_time_;  ///< The arrival time of the frames that are leaving the parser.
  bool has_spoken_ = false;
};

}  // namespace mavloom::node
