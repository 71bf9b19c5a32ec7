#include "mavloom/node/radio_bridge.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <vector>

#include "base/silence.hpp"
#include "link/loop.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "node/internals.hpp"

namespace mavloom::node {

using Side = schedule::RadioModel::Side;

struct RadioBridge::Parts {
  Parts(link::Loop& driver, RadioBridgeOptions given);

  End& end(Side side) const { return *ends[static_cast<std::size_t>(side)]; }
  void run_model();

  link::Loop& loop;
  RadioBridgeOptions options;
  schedule::RadioModel model;
  std::unique_ptr<link::Timer> timer;
  std::array<std::unique_ptr<End>, 2> ends;
};

class RadioBridge::End final : public link::TransportListener {
 public:
  End(Parts& bridge, Side side, link::Scheme scheme)
      : bridge_(bridge), side_(side), is_serial_(link::traits_of(scheme).is_serial) {}

  /// Passes on what the radio has put out. Returns when to call again if no more comes.
  Instant hand_out(Instant now) {
    const wire::Bytes fresh = bridge_.model.read(side_, now);
    if (!fresh.empty()) give_up_at_ = now + std::chrono::seconds(1);
    pending_.insert(pending_.end(), fresh.begin(), fresh.end());
    wire::Bytes rest = pending_;
    while (const std::size_t size = next_piece(rest, now)) {
      for (const Contact& each : contacts_) {
        if (each.peer.medium() == nullptr) each.peer.send(rest.first(size));
      }
      rest = rest.subspan(size);
    }
    pending_.erase(pending_.begin(), pending_.end() - std::ssize(rest));
    return pending_.empty() ? never : give_up_at_;
  }

  std::uint64_t refused_bytes = 0;

 private:
  static constexpr std::size_t max_contacts = 64;

  struct Contact final : link::PeerListener {
    Contact(End& owner, link::Peer& source) : end(owner), peer(source) {}

    void on_bytes(wire::Bytes bytes, bool /*ends_datagram*/) override {
      heard = end.bridge_.loop.now();
      end.take(bytes, heard);
    }
    void on_drained() override {}
    void on_unsent(std::size_t /*frames*/, std::string_view /*cause*/) override {}
    void on_closed() override {
      end.contacts_.remove_if([gone = this](const Contact& each) { return &each == gone; });
    }

    End& end;
    link::Peer& peer;
    Instant heard;
  };

  // Programs that read datagrams expect whole frames in them.
  std::size_t next_piece(wire::Bytes bytes, Instant now) const {
    const std::size_t all = std::min(bytes.size(), wire::max_frame_size);
    if (is_serial_ || all == 0 || now >= give_up_at_) return all;
    const auto is_marker = [](std::uint8_t b) {
      return b == wire::v1_marker || b == wire::v2_marker;
    };
    if (!is_marker(bytes[0]))
      return std::ranges::find_if(bytes.first(all), is_marker) - bytes.begin();
    if (all < 3) return 0;
    const std::size_t size = wire::Frame(bytes.data(), nullptr).size();
    return size <= all ? size : 0;
  }

  void take(wire::Bytes bytes, Instant now) {
    schedule::RadioModel& model = bridge_.model;
    const std::size_t taken =
        std::min(bytes.size(), schedule::RadioModel::driver_size - model.driver_bytes(side_, now));
    model.write(side_, bytes.first(taken), now);
    refused_bytes += bytes.size() - taken;
    bridge_.timer->set(std::min(bridge_.timer->deadline(), model.deadline()));
  }

  link::PeerListener* on_peer(link::Peer& peer) override {
    if (contacts_.size() >= max_contacts) {
      const auto quietest = base::longest_silent(
          contacts_, bridge_.loop.now(),
          [](const Contact& each) { return each.peer.is_connectionless() ? each.heard : never; });
      if (quietest == contacts_.end()) return nullptr;
      quietest->peer.forget();
      contacts_.erase(quietest);
    }
    return &contacts_.emplace_back(*this, peer);
  }

  void on_state(link::State state, std::string_view detail) override {
    if (bridge_.options.on_state) bridge_.options.on_state(side_, state, detail);
  }

  bool is_congested() const override {
    return bridge_.model.driver_bytes(side_, bridge_.loop.now()) > wire::max_frame_size;
  }

  Parts& bridge_;
  Side side_;
  bool is_serial_;
  std::list<Contact> contacts_;
  std::vector<std::uint8_t> pending_;
  Instant give_up_at_;

 public:
  // It is the last member, so that it is destroyed before its listeners.
  std::unique_ptr<link::Transport> transport;
};

RadioBridge::Parts::Parts(link::Loop& driver, RadioBridgeOptions given)
    : loop(driver),
      options(std::move(given)),
      model(options.radio, options.seed),
      timer(loop.make_timer([this] { run_model(); })) {}

void RadioBridge::Parts::run_model() {
  Instant next = never;
  for (const auto& each : ends) next = std::min(next, each->hand_out(loop.now()));
  timer->set(std::min(next, model.deadline()));
}

RadioBridge::RadioBridge(EventLoop& loop, RadioBridgeOptions options)
    : parts_(std::make_unique<Parts>(Internals::driver(loop), std::move(options))) {}

RadioBridge::~RadioBridge() = default;

Result<std::unique_ptr<RadioBridge>> RadioBridge::open(EventLoop& loop,
                                                       const link::TransportConfig& air,
                                                       const link::TransportConfig& ground,
                                                       RadioBridgeOptions options) {
  std::unique_ptr<RadioBridge> bridge(new RadioBridge(loop, std::move(options)));
  Parts& parts = *bridge->parts_;
  for (const Side side : {Side::air, Side::ground}) {
    const link::TransportConfig& config = side == Side::air ? air : ground;
    auto& end = parts.ends[static_cast<std::size_t>(side)];
    end = std::make_unique<End>(parts, side, config.scheme);
    auto transport = parts.loop.open(config, wire::builtin_messages(), *end);
    if (!transport) return fail(transport.error());
    end->transport = std::move(*transport);
  }
  return bridge;
}

void RadioBridge::change(const schedule::RadioSettings& settings) {
  parts_->model.change(settings, parts_->loop.now());
  parts_->run_model();
}

const schedule::RadioModel& RadioBridge::model() const { return parts_->model; }

std::uint64_t RadioBridge::refused_bytes(Side side) const {
  return parts_->end(side).refused_bytes;
}

std::uint16_t RadioBridge::local_port(Side side) const {
  return parts_->end(side).transport->local_port();
}

}  // namespace mavloom::node
