#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/node/config.hpp"
#include "mavloom/node/event_loop.hpp"
#include "mavloom/node/statistics.hpp"

namespace mavloom::node {

/// As a destination this means wherever the routes lead, and as an origin a component of this
/// program.
inline constexpr PeerId any_peer = 0;

/// Where and when a frame came or went.
struct Crossing {
  LinkId link = 0;
  PeerId peer = any_peer;
  Instant time;
};

/// Watches the links and takes nothing from them. From its calls it may read the `Hub`, but must
/// neither change it nor send. The key in a SETUP_SIGNING frame is blanked.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Also called for the links that are open when it begins to observe. `config.name` is set.
  virtual void on_link_added(LinkId /*link*/, const LinkConfig& /*config*/) {}
  virtual void on_link_removed(LinkId /*link*/) {}
  virtual void on_state(LinkId /*link*/, link::State /*state*/, std::string_view /*detail*/) {}

  /// Gets the count of all bytes that arrive, before their frames.
  virtual void on_bytes(const Crossing& /*at*/, std::size_t /*count*/) {}
  /// Gets the link's counters, whenever they show new damage.
  virtual void on_damage(const Crossing& /*at*/, const wire::ParserCounters& /*totals*/) {}
  /// Gets every frame that arrives, before any check of signature, filter or route.
  virtual void on_frame(const Crossing& /*at*/, wire::Frame /*frame*/) {}
  /// Gets each of those that passed its link's check of signatures, and is neither a second copy
  /// nor older than one before it. These are the frames that a recording holds.
  virtual void on_admitted(const Crossing& /*at*/, wire::Frame /*frame*/) {}
  /// Gets a frame that arrived whole, but is dropped because its sender defines the message
  /// differently.
  virtual void on_other_dialect(const Crossing& /*at*/, wire::Frame /*frame*/) {}
  /// Gets every frame that is queued for a peer, as it leaves.
  virtual void on_sent(const Crossing& /*at*/, wire::Frame /*frame*/) {}
};

/// A MAVLink component inside this program, from `Hub::attach`. Destroying it detaches it. Its
/// frames are numbered, and given a version and a signature, for each peer.
class [[nodiscard]] Component {
 public:
  wire::Address address() const { return address_; }

  /// Sends to one peer or, if that has gone or is `any_peer`, by the message's target. Returns
  /// whether anybody took it, which is no proof of arrival. `spec` must outlive the `Hub`.
  bool send(const wire::MessageSpec& spec, wire::Bytes payload, PeerId to = any_peer) {
    return send_(spec, payload, to);
  }

  template <wire::TypedMessage T>
  bool send(const T& message, PeerId to = any_peer) {
    std::array<std::uint8_t, T::message_spec.full_length> payload;
    message.encode(payload.data());
    return send_(T::message_spec, payload, to);
  }

 private:
  friend class Hub;
  Component() = default;

  wire::Address address_;
  std::function<bool(const wire::MessageSpec&, wire::Bytes, PeerId)> send_;
  Subscription attachment_;
};

struct HubOptions {
  /// The message definitions. If it is empty, the built-in ones are used.
  std::optional<dialect::Dialect> dialect;
  /// Gets each notice. Like an `Observer`, it must neither change the hub nor send.
  std::function<void(const Notice&)> on_notice;
};

/// Routes between any number of links and the components of this program, and accounts for every
/// frame. It sends nothing of its own. Use it from its loop's thread.
///
///     EventLoop loop;
///     Hub hub(loop);
///     if (auto link = hub.add_link("udpin:0.0.0.0:14550"); !link) report(link.error());
///     loop.run();
class Hub {
 public:
  explicit Hub(EventLoop& loop, HubOptions options = {});
  Hub(const Hub&) = delete;
  Hub& operator=(const Hub&) = delete;
  ~Hub();

  EventLoop& loop() const;
  const dialect::Dialect& dialect() const;

  /// Opens a link. It fails for what waiting cannot mend, such as a port in use or an unreadable
  /// key. An absent device, an offline peer or a name that does not resolve is retried instead.
  [[nodiscard]] Result<LinkId> add_link(std::string_view spelling);
  [[nodiscard]] Result<LinkId> add_link(const LinkConfig& config);
  void remove_link(LinkId link);

  /// Makes the links, routing and recording those of `config`. Links that it leaves as they are, or
  /// whose filters alone it changes, are not disturbed. If it fails, the old configuration stays.
  /// It cannot be called from a component's callback.
  [[nodiscard]] Result<> configure(const HubConfig& config);

  /// Adds a component of this program. `on_frame` gets broadcasts and what is addressed to
  /// `address`, and may send.
  Component attach(wire::Address address,
                   std::function<void(wire::Frame, const Crossing&)> on_frame);

  Subscription observe(Observer& observer);

  HubStatistics statistics() const;
  std::optional<LinkStatistics> statistics(LinkId link) const;

  /// Whether frames are waiting for a link that pushes back.
  bool is_congested() const;

 private:
  friend struct Internals;
  struct Parts;

  std::shared_ptr<Parts> parts_;
};

}  // namespace mavloom::node
