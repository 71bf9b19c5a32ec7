#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mavloom/node/ground.hpp"
#include "mavloom/node/ground/parameter_jobs.hpp"
#include "mavloom/service/command/command.hpp"
#include "mavloom/service/flight/client.hpp"
#include "mavloom/service/flight/setpoint_stream.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/parameter/client.hpp"

namespace mavloom::node {

struct DroneOptions {
  VehicleQuery vehicle{};
  /// By default no autopilot takes the program for a ground station, so it changes no failsafe.
  GroundOptions ground{};
  /// The least rate at which position and attitude are to come.
  double motion_hz = 4;
  service::SetpointOptions setpoints{};
  /// Gets what the vehicle says, as a callback of `subscribe` would.
  std::function<void(const autopilot::VehicleText&)> on_text{};
  /// Gets every frame of the vehicle's system, on the link's thread. It must be quick, and must not
  /// call the drone.
  std::function<void(wire::Frame)> on_frame{};
  /// The message definitions of a link that the drone opens. If empty, they are the built-in ones.
  std::optional<dialect::Dialect> dialect{};
  /// Ends `connect` as `cancelled`, from any thread. It has no effect afterwards.
  std::stop_token stop{};
};

/// On whose behalf a call is made.
struct DroneCaller {
  /// Cancels this caller's calls and no others, from any thread. Later ones fail as `cancelled`.
  std::stop_token stop{};
  /// Stands in for the calling thread, for a task that moves between threads. A wait keeps alive
  /// only a setpoint that was given under the same id.
  std::optional<std::uint64_t> id{};
};

/// One vehicle, for a companion program. Each call blocks until its result is known, and is true
/// only if the vehicle has confirmed it. Heights are metres above home.
///
///     auto drone = Drone::connect("udpin:0.0.0.0:14540");
///     if (!drone) return report(drone.error().message);
///     if (const auto up = drone->takeoff(10); !up) return report(up.message);
///
/// It must not be destroyed by a callback, nor while another thread is calling it.
class Drone {
 public:
  using Status = autopilot::VehicleStatus;
  /// The value of a confirmed manoeuvre says in words where the vehicle is.
  using Flown = service::Outcome<std::string>;

  /// Opens a link, finds the vehicle, and waits for its first status. The link runs on a thread of
  /// its own, and callbacks on another. Any thread may then call the drone.
  static Result<Drone> connect(std::string_view link, const DroneOptions& options = {});

  /// Uses a hub that outlives the drone, from that hub's thread. Each blocking call runs the loop,
  /// in real or simulated time, and nothing is sent or received between the calls. From a callback,
  /// a call that would block fails as `busy`.
  static Result<Drone> connect(Hub& hub, const DroneOptions& options = {});

  Drone(Drone&&) noexcept;
  Drone& operator=(Drone&&) noexcept;
  /// A vehicle that is following setpoints is made to hold first.
  ~Drone();

  /// The same vehicle and link, for one caller. The result must not outlive this drone, and
  /// destroying it ends nothing.
  Drone on_behalf_of(DroneCaller caller);

  Status status() const;

  // Manoeuvres, as `service::FlightClient` flies them. Each ends the setpoints, and the wait for an
  // earlier manoeuvre.

  Flown fly(const autopilot::Manoeuvre& manoeuvre, const service::FlightOptions& options = {});
  Flown arm() { return fly(autopilot::Arm{}); }
  Flown takeoff(double height_m) { return fly(autopilot::Takeoff{height_m}); }
  Flown go_to(double latitude_deg, double longitude_deg, std::optional<double> height_m = {}) {
    return fly(autopilot::GoTo{{latitude_deg, longitude_deg}, height_m});
  }
  Flown set_height(double height_m) { return fly(autopilot::ChangeHeight{height_m}); }
  Flown set_speed(double speed_m_s) { return fly(autopilot::ChangeSpeed{speed_m_s}); }
  Flown hold() { return fly(autopilot::Hold{}); }
  Flown fly_mission() { return fly(autopilot::FlyMission{}); }
  Flown return_home() { return fly(autopilot::ReturnHome{}); }
  Flown land() { return fly(autopilot::Land{}); }

  /// The autopilot refuses this in flight.
  service::Completion disarm();
  service::Completion set_mode(std::string_view name);
  service::Completion command(const service::Command& command);

  // Setpoints, as `service::SetpointStream` repeats them. The first waits for the change of mode.
  // Give the next within the stall timeout, or pass the time in `wait`. Once they have ended,
  // because the program stalled or a pilot took over, they fail until a manoeuvre has been given.
  // They also fail while one is waited for.

  service::Completion steer(const autopilot::Setpoint& setpoint);
  service::Completion set_position(const autopilot::Position& position) { return steer(position); }
  service::Completion set_velocity(const autopilot::Velocity& velocity) { return steer(velocity); }
  service::Completion set_body_velocity(const autopilot::BodyVelocity& velocity) {
    return steer(velocity);
  }
  service::Completion set_attitude(const autopilot::Attitude& attitude) { return steer(attitude); }

  /// These two keep alive a setpoint that this thread gave, and fail early if the setpoints end.
  /// `condition` is asked on the link's thread, and not while the vehicle is lost.
  service::Completion wait(Duration duration);
  service::Completion wait_until(const std::function<bool(const Status&)>& condition,
                                 Duration timeout);

  service::Outcome<service::Parameter> parameter(const std::string& name);
  /// Takes a number or a value's name, and keeps to the documented range, as `node::set_parameter`
  /// does.
  service::Outcome<DescribedParameter> set_parameter(const std::string& name,
                                                     const service::ParameterValue& value,
                                                     const ParameterJobOptions& options = {});
  service::Outcome<service::ParameterList> parameters();

  service::Outcome<service::UploadReport> upload(const service::Plan& plan,
                                                 const service::PlanUploadOptions& options = {});
  service::Outcome<service::Plan> download_plan();

  /// Calls back with each such message from any component of the vehicle. With a rate, it asks the
  /// autopilot for at least that. A callback must not throw. Ending the subscription waits for one
  /// that is running.
  template <wire::TypedMessage T>
  Subscription subscribe(std::function<void(const T&)> on_message, std::optional<double> hz = {}) {
    const auto decode = [on_message = std::move(on_message)](wire::Frame frame) {
      if (const auto message = frame.as<T>()) on_message(*message);
    };
    return subscribe(T::message_spec.id, decode, hz);
  }
  Subscription subscribe(wire::MessageId id, std::function<void(wire::Frame)> on_frame,
                         std::optional<double> hz = {});

  /// Asks the autopilot for at least this rate of a message, for as long as the drone lives.
  /// Nothing confirms it.
  void keep_coming(wire::MessageId id, double hz);

  /// Sends any message towards the vehicle, as it is. Nothing confirms it.
  void send(const service::Packet& packet);

  /// How many callbacks were left out, because 4,096 were waiting for a slow one.
  std::uint64_t dropped_callbacks() const;

  /// Runs any other service. `begin` is called on the link's thread: it takes the `service::Host`,
  /// the `service::RemoteComponent` and `service::Callbacks<T>`, and returns the `Operation`.
  template <class T = service::Nothing, class Begin>
  service::Outcome<T> await(const Begin& begin) {
    service::Outcome<T> result;
    const service::Completion verdict =
        run([&](service::Host& host, const service::RemoteComponent& vehicle, const Done& done) {
          return begin(host, vehicle,
                       service::Callbacks<T>{[&result, done](service::Outcome<T> outcome) {
                         result = std::move(outcome);
                         done(result);
                       }});
        });
    static_cast<service::Completion&>(result) = verdict;
    return result;
  }

  /// Runs one of the blocking jobs that take a `Ground` and a vehicle, such as `fetch_logs` or
  /// `calibrate`, on the link's thread. `job` takes those two, and its result is returned.
  template <class Job>
  auto with_ground(const Job& job) {
    std::optional<std::invoke_result_t<Job, Ground&, const service::RemoteComponent&>> result;
    run_job([&](Ground& ground, const service::RemoteComponent& vehicle) {
      result.emplace(job(ground, vehicle));
    });
    return std::move(result).value();
  }

  /// Ends the calls that are blocking, but not what the vehicle was told. With a drone that has its
  /// own thread, any thread may call this.
  void cancel();

 private:
  class Parts;
  using Done = std::function<void(const service::Completion&)>;
  using Start = std::function<service::Operation(service::Host&, const service::RemoteComponent&,
                                                 const Done&)>;

  explicit Drone(std::unique_ptr<Parts> parts);
  Drone(Parts& parts, DroneCaller caller);
  service::Completion run(const Start& start);
  void run_job(const std::function<void(Ground&, const service::RemoteComponent&)>& job);

  std::unique_ptr<Parts> own_parts_;  ///< It is empty in a drone from `on_behalf_of`.
  Parts* parts_;
  DroneCaller caller_;
};

}  // namespace mavloom::node
