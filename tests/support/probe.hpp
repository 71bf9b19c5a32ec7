#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "link/loop.hpp"

namespace mavloom::test {

/// Runs any loop until `is_done`, which is asked each millisecond. The limit only ends a test that
/// has failed. Returns `is_done()`.
inline bool run_until(link::Loop& loop, const std::function<bool()>& is_done,
                      Duration limit = std::chrono::seconds(20)) {
  const Instant end = loop.now() + limit;
  std::unique_ptr<link::Timer> poll;
  poll = loop.make_timer([&] {
    if (is_done() || loop.now() >= end) return loop.stop();
    poll->set(loop.now() + std::chrono::milliseconds(1));
  });
  poll->set(loop.now());
  loop.run();
  return is_done();
}

inline wire::Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// The far end of a link, on any loop: it keeps what it hears, and sends what it is given.
class Probe final : public link::TransportListener {
 public:
  struct Piece {
    Instant time;
    std::vector<std::uint8_t> bytes;
    bool ends_datagram = false;
    std::size_t contact = 0;  ///< Its place in the order in which peers came.
  };

  /// One peer, kept after it has gone.
  struct Contact final : link::PeerListener {
    Contact(Probe& owner, link::Peer& source)
        : probe(owner), index(owner.contacts.size()), peer(&source), address(source.address()) {}

    void on_bytes(wire::Bytes bytes, bool ends_datagram) override {
      text.append(bytes.begin(), bytes.end());
      probe.received.insert(probe.received.end(), bytes.begin(), bytes.end());
      probe.pieces.push_back(
          {probe.loop_.now(), {bytes.begin(), bytes.end()}, ends_datagram, index});
      if (probe.on_receive) probe.on_receive(*this, bytes);
    }
    void on_drained() override { ++drained; }
    void on_unsent(std::size_t frames, std::string_view /*cause*/) override { unsent += frames; }
    void on_closed() override { peer = nullptr; }

    bool send(std::string_view bytes) const { return peer->send(as_bytes(bytes)); }
    void forget() { std::exchange(peer, nullptr)->forget(); }

    Probe& probe;
    std::size_t index;
    link::Peer* peer;  ///< Null once it is closed.
    std::string address;
    std::string text;  ///< All that it sent.
    std::size_t drained = 0;
    std::size_t unsent = 0;
  };

  struct Change {
    link::State state;
    std::string detail;
  };

  /// Throws if the link cannot be opened.
  Probe(link::Loop& loop, const link::TransportConfig& config) : loop_(loop) {
    transport_ = value_of(loop.open(config, no_messages(), *this));
  }
  Probe(link::Loop& loop, const link::TransportConfig& config, const wire::MessageTable& messages)
      : loop_(loop) {
    transport_ = value_of(loop.open(config, messages, *this));
  }
  Probe(link::Loop& loop, std::string_view spelling)
      : Probe(loop, value_of(link::parse_transport(spelling))) {}

  /// Sends to each open peer. Before the first has come, the bytes wait for it.
  bool send(wire::Bytes bytes) {
    if (contacts.empty()) early_.emplace_back(bytes.begin(), bytes.end());
    bool taken = contacts.empty();
    for (const auto& contact : contacts) {
      if (contact->peer == nullptr || contact->peer->medium() != nullptr) continue;
      taken = contact->peer->send(bytes) || taken;
    }
    return taken;
  }
  bool send(std::string_view text) { return send(as_bytes(text)); }

  void close() {
    transport_.reset();
    for (const auto& contact : contacts) contact->peer = nullptr;
  }

  /// Forgets what was received so far.
  void clear() {
    received.clear();
    pieces.clear();
    for (const auto& contact : contacts) contact->text.clear();
  }

  std::uint16_t port() const { return transport_->local_port(); }
  std::string text() const { return {received.begin(), received.end()}; }
  Contact& contact(std::size_t index = 0) const { return *contacts.at(index); }
  bool is(link::State state) const { return !changes.empty() && changes.back().state == state; }

  link::PeerListener* on_peer(link::Peer& peer) override {
    if (turns_away) return nullptr;
    contacts.push_back(std::make_unique<Contact>(*this, peer));
    for (const auto& bytes : std::exchange(early_, {})) peer.send(bytes);
    return contacts.back().get();
  }
  void on_state(link::State state, std::string_view detail) override {
    changes.push_back({state, std::string(detail)});
  }
  bool is_congested() const override { return congested; }

  std::vector<std::uint8_t> received;  ///< From all peers, in order of arrival.
  std::vector<Piece> pieces;
  std::vector<std::unique_ptr<Contact>> contacts;
  std::vector<Change> changes;
  std::function<void(Contact&, wire::Bytes)> on_receive;
  bool turns_away = false;
  bool congested = false;

 private:
  template <class T>
  static T value_of(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return std::move(*result);
  }

  static const wire::MessageTable& no_messages() {
    static const std::vector<std::uint16_t> index(wire::MessageTable::index_size({}));
    static const wire::MessageTable table({}, index);
    return table;
  }

  link::Loop& loop_;
  std::vector<std::vector<std::uint8_t>> early_;
  std::unique_ptr<link::Transport> transport_;
};

}  // namespace mavloom::test
