#include "mavloom/node/ground/motor_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "mavloom/messages/servo_output_raw.hpp"
#include "node/ground/job.hpp"
#include "node/ground/setup/setup_job.hpp"

namespace mavloom::node {
namespace {

class MotorTestJob final : public SetupJob {
 public:
  MotorTestJob(Ground& ground, const service::RemoteComponent& vehicle,
               const MotorTestOptions& options)
      : SetupJob(ground, vehicle, service::ids_of<msg::ServoOutputRaw>()), options_(options) {}

  service::Outcome<std::vector<TestedMotor>> run() {
    constexpr std::string_view refused = "its motors are not tested";
    if (auto disarmed = check_disarmed(refused); !disarmed) return {disarmed};
    if (auto read = read_frame(); !read) return {service::failed(read.cause, read.message)};
    const auto motors = autopilot::select_motors(frame_, options_.motors);
    if (!motors) {
      return {service::failed(motors.error().code == ErrorCode::unsupported
                                  ? service::FailureKind::unsupported
                                  : service::FailureKind::bad_request,
                              motors.error().message)};
    }
    if (!options_.confirm || !options_.confirm(*motors)) {
      return {service::failed(service::FailureKind::cancelled,
                              "no motor was started, as the answer was not yes")};
    }
    // A blocking question leaves old heartbeats unread, which must not pass for new ones.
    wait(send_period);
    std::vector<TestedMotor> tested;
    for (const autopilot::Motor& motor : *motors) {
      if (auto disarmed = check_disarmed(refused); !disarmed) return {disarmed, tested};
      const service::Outcome<TestedMotor> one = test(motor);
      if (!one) return {one, tested};
      tested.push_back(one.value);
    }
    return {service::confirmed(), tested};
  }

 private:
  // Each command runs the motor only for this long, so that it stops soon after we fall silent.
  static constexpr Duration longest_hold = std::chrono::milliseconds(1500);
  static constexpr Duration send_period = std::chrono::milliseconds(200);
  static constexpr Duration time_to_stop = std::chrono::seconds(2);

  struct Output {
    std::uint16_t latest = 0;
    std::uint16_t at_rest = 0;
    std::uint16_t furthest = 0;
    Instant reported{};

    int change() const { return std::abs(furthest - at_rest); }
  };

  void take(wire::Frame frame) override {
    const auto m = frame.as<msg::ServoOutputRaw>();
    if (!m) return;
    const std::array values = {m->servo1_raw,  m->servo2_raw,  m->servo3_raw,  m->servo4_raw,
                               m->servo5_raw,  m->servo6_raw,  m->servo7_raw,  m->servo8_raw,
                               m->servo9_raw,  m->servo10_raw, m->servo11_raw, m->servo12_raw,
                               m->servo13_raw, m->servo14_raw, m->servo15_raw, m->servo16_raw};
    int number = m->port * static_cast<int>(values.size());
    for (const std::uint16_t value : values) {
      Output& output = outputs_.try_emplace(++number, Output{value, value, value}).first->second;
      output.latest = value;
      output.reported = now();
      if (std::abs(value - output.at_rest) > output.change()) output.furthest = value;
    }
  }

  service::Completion read_number(const std::string& name, int& number) {
    auto read = read_parameter(name);
    if (read) number = static_cast<int>(std::fmin(std::fabs(read.value.value.number()), INT16_MAX));
    return read;
  }

  service::Completion read_output_functions() {
    constexpr int usual_outputs = 16;
    for (int output = 1; output <= usual_outputs; ++output) {
      service::Completion read = read_number(fmt::format("SERVO{}_FUNCTION", output),
                                             frame_.output_functions.emplace_back());
      if (read.cause == service::FailureKind::not_found) break;
      if (!read) return read;
    }
    return service::confirmed();
  }

  service::Completion read_frame() {
    using autopilot::Firmware;
    const auto is_absent = [](const service::Completion& read) {
      return read.cause == service::FailureKind::not_found;
    };
    frame_.firmware = autopilot::likely_firmware(vehicle().heartbeat);
    if (frame_.firmware == Firmware::px4) {
      service::Completion read = read_number("CA_ROTOR_COUNT", frame_.rotor_count);
      return is_absent(read) ? service::confirmed() : read;
    }
    if (frame_.firmware == Firmware::rover) return read_output_functions();
    const bool may_have_rotors = frame_.firmware == Firmware::copter ||
                                 frame_.firmware == Firmware::plane ||
                                 frame_.firmware == Firmware::unknown;
    if (family() != autopilot::Family::ardupilot || !may_have_rotors) return service::confirmed();

    // A quadplane may claim any type, so the parameters decide.
    frame_.firmware = Firmware::copter;
    service::Completion read = read_number("FRAME_CLASS", frame_.frame_class);
    if (!is_absent(read)) return read ? read_number("FRAME_TYPE", frame_.frame_type) : read;
    frame_.firmware = Firmware::plane;
    int is_quadplane = 0;
    read = read_number("Q_ENABLE", is_quadplane);
    if (!read && !is_absent(read)) return read;
    if (is_quadplane == 0) {
      return service::failed(
          service::FailureKind::unsupported,
          "ArduPlane tests only a quadplane's lifting motors, and " + vehicle_name() + " has none");
    }
    read = read_number("Q_FRAME_CLASS", frame_.frame_class);
    return read ? read_number("Q_FRAME_TYPE", frame_.frame_type) : read;
  }

  void ask_for_outputs() { request(msg::ServoOutputRaw::message_spec.id); }

  autopilot::Command command(const autopilot::Motor& motor, int throttle, Duration hold) const {
    return autopilot::motor_test_command(frame_.firmware, motor, throttle, to_seconds(hold));
  }

  service::Outcome<TestedMotor> test(const autopilot::Motor& motor) {
    outputs_.clear();
    if (!repeat(
            send_period, host().patience(), [this] { ask_for_outputs(); },
            [this] { return !outputs_.empty(); }) ||
        is_cancelled()) {
      return {
          silence(service::Status::failed, "does not report its outputs, so no motor is started")};
    }
    if (options_.on_start) options_.on_start(motor);
    const autopilot::Command stop = command(motor, 0, {});
    const bool was_cancelled = spin(motor, stop);
    const bool was_refused = is_refused(stop.id);
    const service::Completion why =
        was_refused ? refusal(stop.id, "to test " + motor.name) : service::confirmed();

    service::Outcome<TestedMotor> found = find_output(motor);
    if (found.value.output == 0 && was_refused) return {why};
    if (found.value.output == 0 && !lateness_ && !is_cancelled()) {
      return {silence(service::Status::unconfirmed,
                      fmt::format("did not answer the test of {}, which may yet spin: keep clear",
                                  motor.name))};
    }
    if (!has_stopped(found.value.output, stop)) {
      return {service::unconfirmed(
          is_cancelled() ? service::FailureKind::cancelled : service::FailureKind::no_answer,
          fmt::format("{} has not shown that {} stopped: keep clear, and take the battery off",
                      vehicle_name(), motor.name))};
    }
    if (was_cancelled) {
      return {
          service::failed(service::FailureKind::cancelled,
                          found.value.output == 0
                              ? "cancelled: the test has stopped, and no output was seen to rise"
                              : "cancelled: the motor has stopped")};
    }
    return was_refused ? service::Outcome<TestedMotor>{why} : found;
  }

  // Returns whether it was cancelled.
  bool spin(const autopilot::Motor& motor, const autopilot::Command& stop) {
    forget_ack(stop.id);
    lateness_.reset();
    begun_ = now();
    const Instant end = now() + options_.duration;
    const auto renew = [&] {
      // A command that came after the end would start the motor anew.
      if (end - now() > send_period)
        send_command(
            command(motor, options_.throttle_percent, std::min(end - now(), longest_hold)));
      ask_for_outputs();
    };
    repeat(send_period, options_.duration, renew,
           [&] { return is_answered(stop.id) && is_refused(stop.id); });
    if (!is_refused(stop.id)) wait_for_late_reports(stop.id);
    if (!take_cancel()) return false;
    send_stops(stop);
    wait_for_late_reports(stop.id);
    return true;
  }

  bool is_answered(msg::MavCmd id) {
    if (!lateness_ && ack(id)) lateness_ = now() - begun_;
    return lateness_.has_value();
  }

  // On a late link the motor may not even have begun, so the reports that arrive now show nothing
  // of the last command. The time until the first ack tells when they will.
  void wait_for_late_reports(msg::MavCmd id) {
    repeat(
        send_period, host().patience(), [this] { ask_for_outputs(); },
        [&, last_sent = now()] { return is_answered(id) && now() - last_sent >= *lateness_; });
  }

  // An ack may be one for the start, so none shows that a stop has arrived.
  void send_stops(const autopilot::Command& stop) {
    constexpr int copies = 4;
    repeat(
        send_period / 2, copies * send_period / 2, [&] { send_command(stop); },
        [] { return false; });
  }

  // The number of the motor that an output drives, or nothing if it drives none.
  service::Outcome<std::optional<int>> motor_at(const TestedMotor& moved) {
    if (family() == autopilot::Family::ardupilot) {
      int function = 0;
      const auto read = read_number(fmt::format("SERVO{}_FUNCTION", moved.output), function);
      return {read, autopilot::motor_of_function(frame_.firmware, function)};
    }
    std::vector<int> functions;
    for (const std::string& name : autopilot::px4_function_parameters(moved.output)) {
      const auto read = read_number(name, functions.emplace_back());
      if (read.cause == service::FailureKind::not_found) break;
      if (!read) return {read};
    }
    if (!autopilot::may_be_px4_motor(moved.motor, functions, moved.at_rest))
      return {service::confirmed()};
    return {service::confirmed(), moved.motor.number};
  }

  // Other outputs move too: a plane's surfaces do on both autopilots, and ArduPilot arms for the
  // test. So each output's function is read.
  service::Outcome<TestedMotor> find_output(const autopilot::Motor& motor) {
    std::vector<TestedMotor> moved;
    for (const auto& [number, output] : std::map(outputs_)) {
      if (output.change() == 0) continue;
      TestedMotor tested{motor, number, output.at_rest, output.furthest};
      const auto driven = motor_at(tested);
      if (!driven) return {service::unconfirmed(driven.cause, driven.message)};
      if (!driven.value) continue;
      tested.motor.number = *driven.value;
      moved.push_back(tested);
    }
    const auto change = [](const TestedMotor& each) {
      return std::abs(each.running - each.at_rest);
    };
    std::ranges::stable_sort(moved, std::greater(), change);
    const auto moved_as_far = [&](const TestedMotor& other) {
      return other.motor.number != moved[0].motor.number && change(other) == change(moved[0]);
    };
    if (moved.empty() || std::ranges::any_of(moved, moved_as_far)) {
      return {service::unconfirmed(
          service::FailureKind::mismatch,
          fmt::format("{} accepted the test of {}, but no output that it reports rose: the motor "
                      "has no output, or one that is not in SERVO_OUTPUT_RAW",
                      vehicle_name(), motor.name))};
    }
    if (motor.number == 0 || moved[0].motor.number == motor.number)
      return {service::confirmed(), moved[0]};
    return {service::failed(service::FailureKind::mismatch,
                            fmt::format("{} ran motor {} in place of {}; if its frame was changed, "
                                        "reboot it",
                                        vehicle_name(), moved[0].motor.number, motor.name)),
            moved[0]};
  }

  // The motor stops by itself. ArduPilot takes a stop for a new test of no length, and arms for it,
  // so one is sent only if the vehicle shows that it goes on.
  bool has_stopped(int output, const autopilot::Command& stop) {
    const Instant since = now();
    const auto goes_on = [&] {
      return service::is_armed(vehicle().heartbeat) ||
             (output != 0 && outputs_.at(output).latest != outputs_.at(output).at_rest);
    };
    const auto insist = [&] {
      if (now() - since > time_to_stop && goes_on()) send_command(stop);
      ask_for_outputs();
    };
    return repeat(send_period, host().patience(), insist, [&] {
      return !goes_on() && vehicle().last_heard > since &&
             (output == 0 || outputs_.at(output).reported > since);
    });
  }

  const MotorTestOptions& options_;
  autopilot::MotorFrame frame_;
  std::map<int, Output> outputs_;
  Instant begun_{};
  std::optional<Duration> lateness_;
};

}  // namespace

Result<> check_bounds(const MotorTestOptions& options) {
  const int most = options.force ? 100 : MotorTestOptions::most_throttle_percent;
  const Duration longest = options.force ? MotorTestOptions::longest_forced_duration
                                         : MotorTestOptions::longest_duration;
  const std::string_view unless = options.force ? "" : ", unless it is forced";
  if (options.throttle_percent < 1 || options.throttle_percent > most) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("the throttle is from 1% to {}%{}", most, unless));
  }
  if (options.duration < MotorTestOptions::shortest_duration || options.duration > longest) {
    return fail(
        ErrorCode::invalid_argument,
        fmt::format("a motor runs for {:g} s to {:g} s{}",
                    to_seconds(MotorTestOptions::shortest_duration), to_seconds(longest), unless));
  }
  return {};
}

service::Outcome<std::vector<TestedMotor>> test_motors(Ground& ground,
                                                       const service::RemoteComponent& vehicle,
                                                       const MotorTestOptions& options) {
  if (ground.hub().loop().is_running()) return {loop_is_running()};
  if (const Result<> bounded = check_bounds(options); !bounded)
    return {service::failed(service::FailureKind::bad_request, bounded.error().message)};
  return MotorTestJob(ground, vehicle, options).run();
}

}  // namespace mavloom::node
