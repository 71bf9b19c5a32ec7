#pragma once

#include <map>
#include <optional>
#include <string>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/service/discovery/client.hpp"

namespace mavloom::node {

struct LinkContext;

/// Keeps what is needed to tell why a vehicle does not answer. It sees frames before the hub checks
/// them, so it also knows of a vehicle whose every frame is dropped.
class SilenceWatch final : Observer {
 public:
  SilenceWatch(Hub& hub, const service::Host& host, const service::Discovery& discovery);

  /// The likely reason, as a clause. It is empty if the vehicle answers other requests, or was
  /// never heard. System 0 means the vehicle that was last sent a request.
  std::string reason(wire::Address vehicle) const;

 private:
  /// With more autopilots than this, further ones get no reason.
  static constexpr std::size_t max_vehicles = 1024;

  struct Heard {
    autopilot::Family family{};
    LinkId link = 0;
    bool is_signed = false;
    Instant last_heartbeat{};
    std::optional<Instant> last_answer;
  };

  void on_frame(const Crossing& at, wire::Frame frame) override;
  void on_sent(const Crossing& at, wire::Frame frame) override;

  bool is_answer(wire::Frame frame) const;
  std::string why_nothing_comes_back() const;
  std::string reason_for(wire::Address address, const Heard& heard) const;
  std::string why_it_is_dropped(const std::string& name, const Heard& heard) const;
  std::string why_we_are_ignored(const std::string& name, const Heard& heard) const;
  const LinkContext* link_of(const Heard& heard) const;

  Hub& hub_;
  const service::Host& host_;
  const service::Discovery& discovery_;
  std::map<wire::Address, Heard> vehicles_;
  wire::Address last_asked_;
  bool has_heard_anyone_ = false;
  Subscription observing_;
};

}  // namespace mavloom::node
