#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <vector>

#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {
inline std::ostream& operator<<(std::ostream& out, const Completion& verdict) {
  return out << "status " << static_cast<int>(verdict.status) << ": " << verdict.message;
}
}  // namespace mavloom::service

namespace mavloom::test {

/// What a link does to frames, each way.
struct Conditions {
  double loss = 0;
  double duplicates = 0;
  double reordering = 0;  ///< The share of frames held back, by up to a round trip.
  Duration round_trip = std::chrono::milliseconds(20);
  double bytes_per_s = 0;  ///< 0 is no limit.
  std::uint64_t seed = 1;
};

/// Up to 30% loss, with duplicates and reordering, and a 700 ms round trip.
Conditions harsh(std::uint64_t seed);

/// 25% loss each way, and a 700 ms round trip.
Conditions quarter_lost(std::uint64_t seed);

/// A vehicle (1/1) and a station (255/190) on a seeded lossy link, in virtual time. Declare it
/// before the services that use its hosts.
class VirtualLink {
 public:
  explicit VirtualLink(const Conditions& initial = {});
  VirtualLink(const VirtualLink&) = delete;
  VirtualLink& operator=(const VirtualLink&) = delete;
  ~VirtualLink();

  service::Host& vehicle();
  service::Host& ground();

  /// Another station, on a channel of its own. The vehicle knows the nth as channel n.
  service::Host& add_station(wire::Address address);

  /// The vehicle as every station reaches it, and the first station as the vehicle does.
  static constexpr service::Peer to_vehicle{{1, 1}, service::Channel{1}};
  static constexpr service::Peer to_ground{{255, 190}, service::Channel{1}};

  Instant now() const { return now_; }
  Duration elapsed() const { return now_ - start; }

  void run_for(Duration duration);

  /// Returns `is_done()`. It also stops when nothing is left to happen.
  bool run_until(const std::function<bool()>& is_done, Duration limit = std::chrono::hours(2));

  /// Runs the operation that `begin` starts, and throws if it never ends:
  /// `link.await<Thing>([&](auto callbacks) { client.fetch(callbacks); })`.
  template <class T = service::Nothing, class Begin>
  service::Outcome<T> await(Begin begin) {
    std::optional<service::Outcome<T>> result;
    begin(service::Callbacks<T>{[&](service::Outcome<T> outcome) { result = std::move(outcome); },
                                [this](service::Progress step) { progress = step; }});
    if (!run_until([&] { return result.has_value(); })) throw std::runtime_error("it never ended");
    return std::move(*result);
  }

  /// How many frames of a message were sent, by anybody, lost ones included.
  template <wire::TypedMessage T>
  std::size_t count() const {
    return count(T::message_spec.id);
  }
  std::size_t count(wire::MessageId id) const;

  Conditions conditions;

  /// Sees each frame as it is sent. Returning false loses it.
  std::function<bool(wire::Frame)> filter;

  /// The last that `await` saw.
  service::Progress progress;

 private:
  struct End;
  struct Line;
  static constexpr Instant start{std::chrono::hours(1)};

  void transmit(Line& line, const service::Packet& packet);
  bool step(Instant limit);
  double random();

  Instant now_ = start;
  std::uint64_t random_state_;
  std::vector<std::size_t> counts_;
  std::vector<std::unique_ptr<Line>> lines_;
  std::vector<std::unique_ptr<End>> ends_;
};

/// A service made of a function, for playing the other side by hand.
class Script final : public service::Service {
 public:
  using Handler = std::function<void(wire::Frame, const service::Peer&)>;
  Script(service::Host& host, const std::vector<wire::MessageId>& wanted, Handler handler)
      : Service(host, wanted), handler_(std::move(handler)) {}

 private:
  void on_frame(wire::Frame frame, const service::Peer& from) override { handler_(frame, from); }
  Handler handler_;
};

/// Keeps every `T` that reaches a host.
template <wire::TypedMessage T>
class Inbox final : public service::Service {
 public:
  explicit Inbox(service::Host& host) : Service(host, service::ids_of<T>()) {}
  std::vector<T> messages;

 private:
  void on_frame(wire::Frame frame, const service::Peer& /*from*/) override {
    messages.push_back(*frame.as<T>());
  }
};

}  // namespace mavloom::test
