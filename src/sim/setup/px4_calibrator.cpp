#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <functional>

#include "sim/setup/calibrator.hpp"

namespace mavloom::sim {
namespace {

// A calibration is a list of steps, most of which send a text.
class Px4Calibrator final : public Calibrator {
 public:
  explicit Px4Calibrator(SetupContext& context) : context_(context) {
    context.vehicle.commands().handle(
        msg::MavCmd::preflight_calibration,
        [this](const service::CommandRequest& asked) { asked.answer(obey(asked.command())); });
  }

 private:
  struct Step {
    double after_s;
    std::function<void()> act;
  };

  bool shows_in_heartbeat() const override { return !steps_.empty(); }

  msg::MavResult obey(const service::Command& command) {
    const auto& p = command.params;
    const bool is_cancel = std::all_of(p.begin(), p.begin() + 6, [](double v) { return v == 0; });
    if (is_cancel && can_cancel_ && !steps_.empty()) {
      steps_.clear();
      context_.events.on_text(msg::MavSeverity::critical, "[cal] calibration cancelled");
    } else if (context_.autopilot.is_armed() || !steps_.empty()) {
      return msg::MavResult::temporarily_rejected;
    }
    last_step_s_ = context_.now_s();
    if (p[0] == 1) {
      measure_at_rest("gyro", 1.5, true);
      finish("gyro", [this] {
        // PX4 keeps the old offsets unless the new ones differ by 0.01 rad/s.
        context_.store_measured({"CAL_GYRO0_XOFF", "CAL_GYRO0_YOFF", "CAL_GYRO0_ZOFF"}, 0);
      });
    } else if (p[1] == 1) {
      measure_each_side("mag", "Rotate vehicle");
      finish("mag", [this] {
        context_.store_measured({"CAL_MAG0_XOFF", "CAL_MAG0_YOFF", "CAL_MAG0_ZOFF"}, 0.001);
      });
    } else if (p[2] == 1) {
      begin("baro", false);
      pause(3);
      if (context_.autopilot.readings().gps.has_fix) {
        finish("baro", [this] { context_.store_measured({"CAL_BARO0_OFF"}, 5); });
      } else {
        fail("GPS required for baro cal");
      }
    } else if (p[4] == 1) {
      measure_each_side("accel", "detected rest position, hold still...");
      finish("accel", [this] {
        context_.store_measured({"CAL_ACC0_XOFF", "CAL_ACC0_YOFF", "CAL_ACC0_ZOFF"}, 0.01);
      });
    } else if (p[4] == 2) {
      measure_at_rest("level", 0.5, false);
      finish("level",
             [this] { context_.store_measured({"SENS_BOARD_X_OFF", "SENS_BOARD_Y_OFF"}, 0.01); });
    } else if (p[5] == 1 || p[5] == 2) {
      // The aircraft has no airspeed sensor.
      begin("airspeed", true);
      say(0, "Ensure sensor is not measuring wind");
      pause(1.5);
      fail("airspeed");
    }
    return msg::MavResult::accepted;
  }

  void say(double after_s, const std::string& text,
           msg::MavSeverity severity = msg::MavSeverity::info) {
    steps_.push_back(
        {after_s, [this, text, severity] { context_.events.on_text(severity, "[cal] " + text); }});
  }

  void pause(double seconds) {
    steps_.push_back({seconds, [] {}});
  }

  void begin(const std::string& name, bool can_cancel) {
    can_cancel_ = can_cancel;
    say(0, "calibration started: 2 " + name);
  }

  void measure_at_rest(const std::string& name, double seconds, bool can_cancel) {
    begin(name, can_cancel);
    for (int percent = 20; percent <= 100; percent += 20)
      say(seconds / 5, fmt::format("progress <{}>", percent));
  }

  void measure_each_side(const std::string& name, const std::string& instruction) {
    constexpr std::array sides = {"back", "front", "left", "right", "up", "down"};
    begin(name, true);
    for (std::size_t i = 0; i < sides.size(); ++i) {
      std::string pending = "pending:";
      for (std::size_t left = i; left < sides.size(); ++left)
        pending += fmt::format(" {}", sides[left]);
      say(0.1, pending);
      say(0, "hold vehicle still on a pending side");
      say(1, fmt::format("{} orientation detected", sides[i]));
      say(0, instruction);
      say(1, fmt::format("progress <{}>", 100 * (i + 1) / sides.size()));
      say(0, fmt::format("{} side done, rotate to a different side", sides[i]));
    }
  }

  void finish(const std::string& name, std::function<void()> store) {
    steps_.push_back({0, [this, store = std::move(store)] {
                        can_cancel_ = false;
                        store();
                      }});
    say(0, "calibration done: " + name);
    pause(0.6);
  }

  void fail(const std::string& why) {
    say(0, "calibration failed: " + why, msg::MavSeverity::critical);
  }

  void update() override {
    while (!steps_.empty() && context_.now_s() >= last_step_s_ + steps_.front().after_s) {
      last_step_s_ += steps_.front().after_s;
      steps_.front().act();
      steps_.pop_front();
    }
    context_.autopilot.setup_obstacle = steps_.empty() ? "" : "calibrating";
  }

  SetupContext& context_;
  std::deque<Step> steps_;
  double last_step_s_ = 0;
  bool can_cancel_ = false;
};

}  // namespace

std::unique_ptr<Calibrator> make_px4_calibrator(SetupContext& context) {
  return std::make_unique<Px4Calibrator>(context);
}

}  // namespace mavloom::sim
