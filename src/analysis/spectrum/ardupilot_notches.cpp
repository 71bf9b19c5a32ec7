#include <algorithm>
#include <cmath>

#include "analysis/input/firmware_settings.hpp"
#include "analysis/spectrum/notches.hpp"

// The meanings are those of HarmonicNotchFilter.cpp and AP_Vehicle::update_dynamic_notch.

namespace mavloom::analysis::spectrum {
namespace {

// These are values of the parameter MODE.
constexpr int fixed_mode = 0;
constexpr int throttle_mode = 1;
constexpr int rpm_sensor_mode = 2;
constexpr int esc_mode = 3;
constexpr unsigned notch_for_each_motor = 2;  // This is a bit of OPTS.

// These are the parameters' documented ranges.
constexpr double min_notch_hz = 10;
constexpr double max_notch_hz = 495;
constexpr double min_bandwidth_hz = 5;

constexpr std::string_view plain_notch = "INS_NOTCH_";

unsigned harmonic_bits(std::span<const int> orders) {
  unsigned bits = 0;
  for (const int order : orders) bits |= 1U << static_cast<unsigned>(order - 1);
  return bits;
}

class ArduPilotNotches {
 public:
  explicit ArduPilotNotches(const SessionReport& session)
      : session_(session), version_(firmware_version(session.firmware).value_or(0)) {
    constexpr int first_with_harmonic_notch = 400;
    for (const std::string_view prefix : {"INS_HNTCH_", "INS_HNTC2_", "INS_HNTC3_", "INS_NOTCH_"}) {
      if (value(prefix, "ENABLE")) free_.push_back(prefix);
    }
    if (session.parameters.empty() && version_ >= first_with_harmonic_notch)
      free_.emplace_back("INS_HNTCH_");
  }

  Proposals propose(const WantedNotches& wanted) {
    if (free_.empty()) return {{}, "The log shows no notch parameters in this firmware."};
    if (wanted.moving) add_moving(*wanted.moving);
    if (wanted.fixed) add_fixed(*wanted.fixed);
    return proposals_;
  }

 private:
  std::optional<double> value(std::string_view prefix, std::string_view name) const {
    return last_parameter(session_, std::string(prefix).append(name));
  }
  bool is_on(std::string_view prefix) const { return value(prefix, "ENABLE") > 0; }
  bool is_moving(std::string_view prefix) const {
    return is_on(prefix) && value(prefix, "MODE") > 0 && value(prefix, "REF") > 0;
  }
  bool is_fixed_near(std::string_view prefix, double hz) const {
    constexpr double max_distance_share = 0.25;
    return is_on(prefix) && !is_moving(prefix) &&
           std::abs(value(prefix, "FREQ").value_or(0) - hz) <= max_distance_share * hz;
  }

  // A notch that already does this job is retuned. Otherwise one that is off is taken.
  template <class Fits>
  bool take(Fits does_this_job, bool must_move) {
    const auto can_serve = [&](std::string_view each) { return !must_move || each != plain_notch; };
    auto found = std::ranges::find_if(
        free_, [&](std::string_view each) { return can_serve(each) && does_this_job(each); });
    if (found == free_.end()) {
      found = std::ranges::find_if(
          free_, [&](std::string_view each) { return can_serve(each) && !is_on(each); });
    }
    if (found == free_.end()) {
      proposals_.reason_for_none = !must_move || std::ranges::any_of(free_, can_serve)
                                       ? notches_in_use
                                       : "This firmware has no notch that follows the motors.";
      return false;
    }
    prefix_ = *found;
    free_.erase(found);
    proposals_.notches.emplace_back();
    set("ENABLE", 1);
    return true;
  }

  void set(std::string_view name, double number, int decimals = 0) {
    proposals_.notches.back().settings.push_back(
        setting(session_, std::string(prefix_).append(name), number, decimals));
  }

  void finish(std::string reason) {
    if (!is_on(prefix_)) reason += " Its other parameters appear once it is enabled. Then reboot.";
    proposals_.notches.back().reason = std::move(reason);
  }

  // Without FM_RAT, a notch never goes below FREQ, so that must be its lowest frequency.
  double set_throttle_reference(const MovingNotch& notch) {
    constexpr int first_with_lower_ratio = 403;
    const double ratio = std::min(notch.lowest_hz / notch.usual_hz, 1.0);
    const bool has_ratio = value(prefix_, "FM_RAT") || version_ >= first_with_lower_ratio;
    const double share = has_ratio ? 1 : ratio;
    set("MODE", throttle_mode);
    set("REF", notch.usual_throttle / percent * share * share, 3);
    if (has_ratio) set("FM_RAT", std::ceil(ratio * percent) / percent, 2);
    return share * notch.usual_hz;
  }

  void add_moving(const MovingNotch& notch) {
    using autopilot::VehicleKind;
    const bool is_measured = notch.source != imu::SpeedSource::none;
    const bool has_lift_throttle =
        (session_.vehicle == VehicleKind::multicopter || session_.vehicle == VehicleKind::vtol) &&
        notch.usual_throttle > 0;
    if (!is_measured && !has_lift_throttle) {
      proposals_.reason_for_none =
          "On this vehicle a notch can follow the motors only by ESC telemetry or an RPM sensor.";
      return;
    }
    if (!is_in_range(notch.lowest_hz) || !is_in_range(notch.usual_hz)) return;
    const auto is_on_motors = [&](std::string_view each) {
      return is_moving(each) || is_fixed_near(each, notch.usual_hz);
    };
    if (!is_measured && std::ranges::any_of(free_, [&](std::string_view each) {
          return is_moving(each) && value(each, "MODE") != throttle_mode;
        })) {
      proposals_.reason_for_none = notches_in_use;
      return;
    }
    if (!take(is_on_motors, true)) return;
    const bool is_esc = notch.source == imu::SpeedSource::esc;
    if (is_measured) {
      set("MODE", is_esc ? esc_mode : rpm_sensor_mode);
      set("REF", 1);
    }
    const double hz = is_measured ? notch.lowest_hz : set_throttle_reference(notch);
    const bool has_many =
        (parameter_bits(value(prefix_, "OPTS").value_or(0)) & notch_for_each_motor) != 0;
    set("FREQ", hz);
    set("BW", std::max(hz / (has_many ? 4 : 2), min_bandwidth_hz));
    set("HMNCS", harmonic_bits(notch.orders));
    finish(describe(notch, !is_measured ? "the throttle"
                           : is_esc     ? "the ESCs' telemetry"
                                        : "the RPM sensor"));
  }

  void add_fixed(const FixedNotch& notch) {
    if (!is_in_range(notch.hz)) return;
    // A notch that follows the motors may be removing this peak already.
    if (!notch.is_resonance &&
        std::ranges::any_of(free_, [&](std::string_view each) { return is_moving(each); })) {
      proposals_.reason_for_none = notches_in_use;
      return;
    }
    const auto is_on_peak = [&](std::string_view each) {
      return is_fixed_near(each, each == plain_notch ? notch.hz : notch.hz / notch.order);
    };
    if (!take(is_on_peak, false)) return;
    const bool is_harmonic = prefix_ != plain_notch;
    if (is_harmonic) set("MODE", fixed_mode);
    // Each harmonic's width is the same multiple of BW as its frequency is of FREQ.
    const int order = is_harmonic ? notch.order : 1;
    set("FREQ", notch.hz / order);
    set("BW", notch.width_hz / order);
    if (is_harmonic) set("HMNCS", harmonic_bits(notch.orders));
    finish(describe(notch, is_harmonic));
  }

  bool is_in_range(double hz) {
    if (hz >= min_notch_hz && hz <= max_notch_hz) return true;
    proposals_.reason_for_none = "ArduPilot's notches reach only from 10 to 495 Hz.";
    return false;
  }

  const SessionReport& session_;
  int version_;
  std::vector<std::string_view> free_;  // The notches that have no proposal yet.
  std::string_view prefix_;             // That of the last proposal.
  Proposals proposals_;
};

}  // namespace

Proposals ardupilot_notches(const WantedNotches& wanted, const SessionReport& session) {
  return ArduPilotNotches(session).propose(wanted);
}

}  // namespace mavloom::analysis::spectrum
