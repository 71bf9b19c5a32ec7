#include <optional>

#include "mavloom/autopilot/calibration.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/mag_cal_progress.hpp"
#include "mavloom/messages/mag_cal_report.hpp"
#include "sim/setup/calibrator.hpp"

namespace mavloom::sim {
namespace {

class ArduPilotCalibrator final : public Calibrator {
 public:
  explicit ArduPilotCalibrator(SetupContext& context) : context_(context) {
    service::CommandServer& commands = context.vehicle.commands();
    commands.handle(msg::MavCmd::preflight_calibration,
                    [this](const auto& asked) { begin(asked); });
    commands.handle(msg::MavCmd::accelcal_vehicle_pos, [this](const auto& told) { sample(told); });
    commands.handle(msg::MavCmd::do_start_mag_cal,
                    [this](const auto& asked) { begin_compass(asked); });
    commands.handle(msg::MavCmd::do_cancel_mag_cal, [this](const service::CommandRequest& asked) {
      compass_begun_s_.reset();
      compass_report_.reset();
      asked.accept();
    });
  }

 private:
  using Request = service::CommandRequest;
  using enum msg::MavResult;

  static constexpr double gyro_time_s = 1.5;
  static constexpr double level_lockout_s = 5;
  static constexpr double steepest_trim_deg = 10;
  static constexpr double turning_time_s = 0.9;
  static constexpr double sampling_time_s = 0.5;
  static constexpr double compass_time_s = 12;
  static constexpr double sea_level_pressure_pa = 101325;

  bool shows_in_heartbeat() const override { return false; }

  void say(msg::MavSeverity severity, std::string_view text) const {
    context_.events.on_text(severity, text);
  }

  void begin(const Request& asked) {
    const auto& p = asked.command().params;
    if (context_.autopilot.is_armed()) {
      say(msg::MavSeverity::notice, "Disarm to allow calibration");
      asked.answer(failed);
    } else if (p[0] != 1 && p[2] == 1) {
      say(msg::MavSeverity::info, "Updating barometer calibration");
      context_.store_measured({"BARO1_GND_PRESS"}, 0.5, sea_level_pressure_pa);
      say(msg::MavSeverity::info, "Barometer calibration complete");
      asked.accept();
    } else if (p[0] != 1 && p[4] == 2 && context_.now_s() < next_level_s_) {
      asked.answer(temporarily_rejected);
    } else if (p[0] == 1 || p[4] == 1 || p[4] == 2) {
      // Each of these measures the gyros first, and is acked only then.
      waiting_ = asked;
      gyros_done_s_ = context_.now_s() + gyro_time_s;
    } else {
      asked.answer(unsupported);
    }
  }

  void end_gyros(const Request& asked) {
    const auto& p = asked.command().params;
    context_.store_measured({"INS_GYROFFS_X", "INS_GYROFFS_Y", "INS_GYROFFS_Z"}, 0.0003);
    if (p[0] != 1 && p[4] == 2) {
      next_level_s_ = context_.now_s() + level_lockout_s;
      if (context_.autopilot.estimate().attitude(down).z < std::cos(radians(steepest_trim_deg)))
        return asked.answer(failed);
      context_.store_measured({"AHRS_TRIM_X", "AHRS_TRIM_Y"}, 0.0001);
    } else if (p[0] != 1 && !is_asking()) {
      station_ = asked.from().channel;
      lies_in_ = 1;
      last_sampled_ = 0;
      ask_for(1);
    }
    asked.accept();
  }

  bool is_asking() const {
    return position_ >= 1 && position_ <= autopilot::last_accelerometer_position;
  }

  void ask_for(int position) {
    position_ = position;
    asked_s_ = next_request_s_ = context_.now_s();
    if (position == 1) say(msg::MavSeverity::critical, "Place vehicle level and press any key.");
  }

  void sample(const Request& told) {
    if (!is_asking() || sampled_s_ || told.command().params[0] != position_)
      return told.answer(failed);
    if (context_.now_s() - asked_s_ >= turning_time_s) lies_in_ = position_;
    sampled_s_ = context_.now_s() + sampling_time_s;
    told.accept();
  }

  // A sample like the one before it ends the calibration.
  void end_sample() {
    sampled_s_.reset();
    if (lies_in_ == last_sampled_) {
      say(msg::MavSeverity::critical, "Calibration FAILED");
      return ask_for(autopilot::accelerometer_failure);
    }
    last_sampled_ = lies_in_;
    if (position_ < autopilot::last_accelerometer_position) return ask_for(position_ + 1);
    context_.store_measured({"INS_ACCOFFS_X", "INS_ACCOFFS_Y", "INS_ACCOFFS_Z"}, 0.01);
    context_.autopilot.setup_obstacle = "Accels calibrated requires reboot";
    say(msg::MavSeverity::critical, "Calibration successful");
    ask_for(autopilot::accelerometer_success);
  }

  void begin_compass(const Request& asked) {
    if (context_.autopilot.is_armed()) {
      say(msg::MavSeverity::notice, "Disarm to allow compass calibration");
      return asked.answer(failed);
    }
    if (!compass_begun_s_) compass_begun_s_ = context_.now_s();
    compass_report_.reset();
    stores_compass_ = asked.command().params[2] != 0;
    context_.autopilot.setup_obstacle = "Compass calibrated requires reboot";
    asked.accept();
  }

  void report_compass() {
    if (compass_report_) context_.vehicle.send(*compass_report_);
    if (!compass_begun_s_) return;
    const double share = (context_.now_s() - *compass_begun_s_) / compass_time_s;
    if (share < 1) {
      context_.vehicle.send(
          msg::MagCalProgress{.cal_mask = 1,
                              .cal_status = share < 1.0 / 3 ? msg::MagCalStatus::running_step_one
                                                            : msg::MagCalStatus::running_step_two,
                              .attempt = 1,
                              .completion_pct = static_cast<std::uint8_t>(100 * share)});
      return;
    }
    compass_begun_s_.reset();
    if (stores_compass_)
      context_.store_measured({"COMPASS_OFS_X", "COMPASS_OFS_Y", "COMPASS_OFS_Z"}, 1);
    compass_report_ = {.cal_mask = 1,
                       .cal_status = msg::MagCalStatus::success,
                       .autosaved = stores_compass_,
                       .fitness = static_cast<float>(3 + context_.noise.uniform())};
  }

  // Like ArduPilot, this repeats each result until the next calibration or a reboot.
  void update() override {
    const double now = context_.now_s();
    if (waiting_ && now >= gyros_done_s_) {
      const Request asked = *waiting_;
      waiting_.reset();
      end_gyros(asked);
    }
    if (sampled_s_ && now >= *sampled_s_) end_sample();
    if (position_ != 0 && !sampled_s_ && now >= next_request_s_) {
      next_request_s_ = now + 1;
      context_.vehicle.send(msg::CommandLong{.command = msg::MavCmd::accelcal_vehicle_pos,
                                             .param1 = static_cast<float>(position_)},
                            station_);
    }
    if (now >= next_compass_report_s_) {
      next_compass_report_s_ = now + 0.5;
      report_compass();
    }
  }

  SetupContext& context_;
  std::optional<Request> waiting_;
  double gyros_done_s_ = 0;
  double next_level_s_ = 0;

  service::Channel station_ = service::Channel::any;
  int position_ = 0;  // It is the position that is asked for, or else the result.
  int lies_in_ = 0;
  int last_sampled_ = 0;
  double asked_s_ = 0;
  double next_request_s_ = 0;
  std::optional<double> sampled_s_;

  std::optional<double> compass_begun_s_;
  std::optional<msg::MagCalReport> compass_report_;
  bool stores_compass_ = false;
  double next_compass_report_s_ = 0;
};

}  // namespace

std::unique_ptr<Calibrator> make_ardupilot_calibrator(SetupContext& context) {
  return std::make_unique<ArduPilotCalibrator>(context);
}

}  // namespace mavloom::sim
