#include <algorithm>
#include <cmath>

#include "analysis/input/firmware_settings.hpp"
#include "analysis/spectrum/naming.hpp"
#include "analysis/spectrum/notches.hpp"

// The meanings are those of imu_gyro_parameters.yaml.

namespace mavloom::analysis::spectrum {
namespace {

// These are the bits of IMU_GYRO_DNF_EN.
constexpr unsigned follows_escs = 1;
constexpr unsigned follows_fft = 2;

constexpr double max_px4_notch_hz = 1000;
constexpr double max_px4_bandwidth_hz = 100;

struct FixedNames {
  std::string_view frequency;
  std::string_view bandwidth;
};

// The last is that of firmware with only one fixed notch.
constexpr FixedNames fixed_names[] = {{"IMU_GYRO_NF0_FRQ", "IMU_GYRO_NF0_BW"},
                                      {"IMU_GYRO_NF1_FRQ", "IMU_GYRO_NF1_BW"},
                                      {"IMU_GYRO_NF_FREQ", "IMU_GYRO_NF_BW"}};

class Px4Notches {
 public:
  explicit Px4Notches(const SessionReport& session) : session_(session) {}

  Proposals propose(const WantedNotches& wanted) {
    if (wanted.moving) add_moving(*wanted.moving);
    if (wanted.fixed) add_fixed(*wanted.fixed);
    return proposals_;
  }

 private:
  // A log without any parameter tells only by its version.
  bool has(std::string_view name) const {
    constexpr int first_with_present_names = 114;
    if (!session_.parameters.empty()) return last_parameter(session_, name).has_value();
    return firmware_version(session_.firmware) >= first_with_present_names;
  }

  std::string_view dynamic_switch() const {
    return has("IMU_GYRO_DNF_EN") ? "IMU_GYRO_DNF_EN" : "IMU_GYRO_DYN_NF";
  }
  unsigned dynamic_notches() const {
    return parameter_bits(last_parameter(session_, dynamic_switch()).value_or(0));
  }

  void set(std::string_view name, double value) {
    proposals_.notches.back().settings.push_back(setting(session_, std::string(name), value));
  }

  void add_moving(const MovingNotch& notch) {
    const bool is_esc = notch.source == imu::SpeedSource::esc;
    if (!has(dynamic_switch()) || (!is_esc && !has("IMU_GYRO_FFT_EN"))) {
      proposals_.reason_for_none =
          has(dynamic_switch()) ? "To follow the motors, a notch needs ESC speeds that match the "
                                  "peak, or the on-board FFT, which this firmware lacks."
                                : "This firmware has no notch that follows the motors.";
      return;
    }
    if (is_esc) {
      // PX4 notches every multiple up to the highest, so the fundamental must be kept high enough.
      if (notch.usual_hz < control_band_hz) {
        proposals_.reason_for_none =
            "PX4 would also notch the motors' own speed, which lies in the control band.";
        return;
      }
      proposals_.notches.push_back({describe(notch, "the ESCs' telemetry"), {}});
      set(dynamic_switch(), dynamic_notches() | follows_escs);
      if (has("IMU_GYRO_DNF_HMC")) set("IMU_GYRO_DNF_HMC", notch.orders.back());
      if (has("IMU_GYRO_DNF_MIN"))
        set("IMU_GYRO_DNF_MIN", std::max(notch.lowest_hz, control_band_hz));
      return;
    }
    proposals_.notches.push_back({describe(notch, "the on-board FFT") +
                                      " The FFT needs a reboot, and processor time to spare.",
                                  {}});
    set(dynamic_switch(), dynamic_notches() | follows_fft);
    set("IMU_GYRO_FFT_EN", 1);
    set("IMU_GYRO_FFT_MIN", notch.lowest_hz * notch.orders.front());
    set("IMU_GYRO_FFT_MAX", std::min(notch.highest_hz * notch.orders.back(), max_px4_notch_hz));
  }

  // A notch that is on this peak is retuned. Otherwise one that is off is taken.
  const FixedNames* fixed_notch_for(double hz) const {
    constexpr double max_distance_share = 0.25;
    const FixedNames* unused = nullptr;
    for (const FixedNames& names : fixed_names) {
      if (!has(names.frequency)) continue;
      const double present_hz = last_parameter(session_, names.frequency).value_or(0);
      if (std::abs(present_hz - hz) <= max_distance_share * hz) return &names;
      if (present_hz <= 0 && unused == nullptr) unused = &names;
    }
    return unused;
  }

  void add_fixed(const FixedNotch& notch) {
    const FixedNames* names = fixed_notch_for(notch.hz);
    if (std::ranges::none_of(fixed_names, [&](const auto& each) { return has(each.frequency); })) {
      proposals_.reason_for_none = "The log shows no notch parameters in this firmware.";
    } else if (notch.hz > max_px4_notch_hz) {
      proposals_.reason_for_none = "PX4's notches reach only up to 1,000 Hz.";
    } else if (names == nullptr || (!notch.is_resonance && dynamic_notches() != 0)) {
      proposals_.reason_for_none = notches_in_use;
    } else {
      proposals_.notches.push_back({describe(notch), {}});
      set(names->frequency, notch.hz);
      set(names->bandwidth, std::min(notch.width_hz, max_px4_bandwidth_hz));
    }
  }

  const SessionReport& session_;
  Proposals proposals_;
};

}  // namespace

Proposals px4_notches(const WantedNotches& wanted, const SessionReport& session) {
  return Px4Notches(session).propose(wanted);
}

}  // namespace mavloom::analysis::spectrum
