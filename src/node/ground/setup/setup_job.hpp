#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/enums/mav_result.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/text/remarks.hpp"

namespace mavloom::node {

/// The base of the jobs that prepare a vehicle. Such a job is written as a sequence: it sends, and
/// waits until the vehicle's state shows something. What is sent again depends on that state, so it
/// sends its commands itself and not through a `CommandClient`.
///
/// `Ground::cancel` and `EventLoop::stop` end every wait, until the job calls `take_cancel` to tidy
/// up on the vehicle. A second one then ends the tidying.
class SetupJob : public service::Service {
 protected:
  using Condition = std::function<bool()>;

  /// `take` gets the vehicle's heartbeats, and its messages that are in `wanted`.
  SetupJob(Ground& ground, const service::RemoteComponent& vehicle,
           std::vector<wire::MessageId> wanted);
  virtual void take(wire::Frame frame) = 0;

  Ground& ground() const { return ground_; }
  /// The vehicle, with its latest heartbeat and the channel that this came by.
  const service::RemoteComponent& vehicle() const { return vehicle_; }
  std::string vehicle_name() const;
  autopilot::Family family() const { return autopilot::family_of(vehicle_.heartbeat.autopilot); }
  /// Whether no heartbeat has come for as long as the host's patience.
  bool is_vehicle_lost() const { return now() - vehicle_.last_heard > host().patience(); }

  bool is_cancelled() const;
  /// Returns whether the job is cancelled, and lets it wait again.
  bool take_cancel();

  /// Runs the loop until the condition holds or `limit` has passed. Returns whether it holds.
  bool wait(Duration limit, const Condition& is_done = {});
  /// As `wait`, and calls `act` at once and then each `period`.
  bool repeat(Duration period, Duration limit, const std::function<void()>& act,
              const Condition& is_done);

  /// Waits for a new heartbeat, and fails if it shows the vehicle armed. `refused` ends the
  /// sentence "it is armed, and so ...".
  service::Completion check_disarmed(std::string_view refused);
  /// As `check_disarmed`, by the latest heartbeat.
  service::Completion check_still_disarmed(std::string_view refused) const;

  void send(const service::Packet& packet) { Service::send(vehicle_.peer.channel, packet); }
  /// Sends a command once, as COMMAND_LONG.
  void send_command(const autopilot::Command& command);
  /// Asks for one message. Unlike a change of rate, this leaves nothing to restore.
  void request(wire::MessageId id);

  /// The result in the latest ack for a command, since it was last forgotten.
  std::optional<msg::MavResult> ack(msg::MavCmd id) const;
  void forget_ack(msg::MavCmd id) { acks_.erase(id); }
  bool is_refused(msg::MavCmd id) const;

  /// The vehicle's warnings since the job began, quoted for the end of a verdict's message.
  std::string what_it_said();
  /// The verdict for a command that `is_refused`, with what the vehicle has said.
  service::Completion refusal(msg::MavCmd id, std::string_view what);
  /// The verdict for a wait that was in vain: "1/1 " and `what`, with the likely reason. If the job
  /// was cancelled, it says that instead.
  service::Completion silence(service::Status status, std::string_view what) const;

  /// Reads a parameter of the vehicle, or of another one if that is given.
  service::Outcome<service::Parameter> read_parameter(
      std::string name, const std::optional<service::RemoteComponent>& other = {});

 private:
  void on_frame(wire::Frame frame, const service::Peer& from) final;
  void use_up_stop();

  Ground& ground_;
  service::RemoteComponent vehicle_;
  service::ParameterClient parameters_;
  service::RemarkCollector remarks_;
  std::map<msg::MavCmd, msg::MavResult> acks_;
  std::uint64_t heartbeats_ = 0;
  std::uint64_t stops_taken_;
};

}  // namespace mavloom::node
