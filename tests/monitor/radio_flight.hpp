#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string_view>

#include "mavloom/monitor/doctor.hpp"
#include "mavloom/schedule/radio_model.hpp"
#include "mavloom/wire/pack.hpp"
#include "mavloom/wire/parser.hpp"

namespace mavloom::test {

/// An autopilot that streams as ArduPilot does, a pair of radios, and a ground station whose
/// traffic a doctor sees. In virtual time.
class RadioFlight {
 public:
  explicit RadioFlight(const schedule::RadioSettings& settings = {},
                       const monitor::DoctorOptions& options = {});

  /// Sets the rate at the autopilot, unseen.
  void stream(std::string_view message, double hz);
  /// The same, by a command that the doctor sees.
  void request(std::string_view message, double hz, wire::Address station = {255, 190});
  /// Five streams, which cost 208 B/s for each Hz.
  void request_all(double hz, wire::Address station = {255, 190});

  void run(Duration duration);
  monitor::Diagnosis diagnose() { return doctor.diagnose(now); }

  /// The frame goes out through the vehicle's radio, if its serial driver has room.
  bool send_down(wire::Bytes frame);
  /// A frame of the autopilot's, of full length.
  wire::FrameBuffer make(std::string_view message);

  schedule::RadioModel radio;
  monitor::Doctor doctor;
  Instant now{std::chrono::hours(1)};
  wire::Encoder autopilot{{1, 1}};
  Instant booted = now - std::chrono::minutes(5);

  bool is_powered = true;
  bool obeys_radio = true;
  /// The doctor sits at the vehicle, and sees that radio's reports instead.
  bool is_doctor_aboard = false;
  /// Stands for a hop beyond the radio that drops frames.
  std::function<bool(wire::Frame)> passes = [](wire::Frame) { return true; };

 private:
  struct Stream {
    Duration interval{};
    Instant due;
  };

  void send_streams();
  void read_air_side();
  void read_ground_side();

  std::map<std::string_view, Stream> streams_;
  Duration slowdown_{};
  Instant next_heartbeat_ = now;
  bool owes_heartbeat_ = false;
  wire::Encoder station_{{255, 190}};
  wire::Parser air_parser_{wire::builtin_messages()};
  wire::Parser ground_parser_{wire::builtin_messages()};
};

}  // namespace mavloom::test
