#include "analysis/input/reports/meanings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

struct Phrases {
  std::string_view any_of;  // Bars separate them. A * stands for anything, and a ^ for the start.
  Meaning meaning;
};

// These are the words of ArduPilot and PX4, old and new. The first that a text holds decides.
constexpr Phrases known_phrases[] = {
    // These announce no fault, or come from a simulator or an injection.
    {"^arm:|prearm:|arming denied|cleared|failsafe off|event off|regained|deactivated|now ok|(for "
     "|[failure]|stopping motors|sim hit|sim_|[tone_alarm]|failsafe warning",
     {}},
    // Of the checks that PX4 goes on making in flight, these tell what no other text may.
    {"attitude failure", {AlertTopic::crash, Gravity::fault}},
    {"airspeed invalid", {AlertTopic::airspeed, Gravity::fault}},
    {"no valid data from baro", {AlertTopic::barometer, Gravity::fault}},
    {"avionics power", {AlertTopic::power, Gravity::remark}},
    {"preflight", {}},
    {"airspeed sensor*fail", {AlertTopic::airspeed, Gravity::fault}},
    {"disabled", {}},
    {"radio failsafe|throttle failsafe|no rc|rc short failsafe|rc long failsafe|msg fs on|event "
     "on*reason=3|manual control loss",
     {AlertTopic::rc, Gravity::failsafe}},
    {"rc signal lost|manual control lost", {AlertTopic::rc, Gravity::fault}},
    {"gcs failsafe|no datalink|event on*reason=5|no gcs heartbeat|gcs connection loss",
     {AlertTopic::link, Gravity::failsafe}},
    {"battery failsafe", {AlertTopic::battery, Gravity::failsafe}},
    {"low battery|critical battery|dangerous battery|emergency battery|battery* is low |battery* "
     "is critical ",
     {AlertTopic::battery, Gravity::fault}},
    {"gps glitch|jamming|spoofing", {AlertTopic::gps_glitch, Gravity::remark}},
    {"lost gps|gps fix lost", {AlertTopic::gps_loss, Gravity::fault}},
    {"ekf failsafe|blind land|dead reckoning started", {AlertTopic::estimator, Gravity::failsafe}},
    {"ekf variance", {AlertTopic::estimator, Gravity::fault}},
    {"lane switch|primary ekf changed|ekf primary changed|stopped aiding",
     {AlertTopic::estimator, Gravity::remark}},
    {"emergency yaw reset|compass needs calibration|mag #|magnetometer sensor|bad compass",
     {AlertTopic::compass, Gravity::fault}},
    {"mag anomaly|switching to compass", {AlertTopic::compass, Gravity::remark}},
    {"baro #|baro sensor|data from barometer|bad baro", {AlertTopic::barometer, Gravity::fault}},
    {"accel #|gyro #|accelerometer sensor|gyroscope sensor|gyro sensor",
     {AlertTopic::imu, Gravity::fault}},
    {"vibration compensation on", {AlertTopic::vibration, Gravity::failsafe}},
    {"clipping|imbalanced prop", {AlertTopic::vibration, Gravity::remark}},
    {"potential thrust loss", {AlertTopic::thrust, Gravity::fault}},
    {"motor failure", {AlertTopic::motor, Gravity::fault}},
    {"yaw imbalance", {AlertTopic::motor, Gravity::remark}},
    {"transition failed|transition timeout|quad-chute|quadchute",
     {AlertTopic::transition, Gravity::failsafe}},
    {"crash: disarming|crash detected", {AlertTopic::crash, Gravity::fault}},
    {"parachute: released|flight termination", {AlertTopic::crash, Gravity::failsafe}},
    {"leak", {AlertTopic::leak, Gravity::fault}},
    {"internal error|cpu load", {AlertTopic::processor, Gravity::remark}},
    {"logging fail|bad logging", {AlertTopic::logging, Gravity::remark}},
    {"failsafe|fence breach", {AlertTopic::other_failsafe, Gravity::failsafe}},
    {"kill|mode change|flight mode|mission", {}},
    // Any other text with one of these words tells of trouble too.
    {"fail|error|unhealthy| fault|bad ", {AlertTopic::other, Gravity::remark}},
};

struct Subsystem {
  int number;
  std::string_view name;
  Meaning meaning;
};

// These are the subsystems of ArduPilot's ERR records.
constexpr Subsystem subsystems[] = {
    {1, "main loop", {AlertTopic::processor, Gravity::remark}},
    {2, "late RC frame", {}},
    {3, "compass", {AlertTopic::compass, Gravity::fault}},
    {4, "optical flow", {AlertTopic::other, Gravity::remark}},
    {5, "RC failsafe", {AlertTopic::rc, Gravity::failsafe}},
    {6, "battery failsafe", {AlertTopic::battery, Gravity::failsafe}},
    {7, "GPS failsafe", {AlertTopic::gps_loss, Gravity::failsafe}},
    {8, "ground link failsafe", {AlertTopic::link, Gravity::failsafe}},
    {9, "fence", {AlertTopic::other_failsafe, Gravity::failsafe}},
    {10, "flight mode", {}},
    {11, "GPS glitch", {AlertTopic::gps_glitch, Gravity::remark}},
    {12, "crash check", {AlertTopic::crash, Gravity::fault}},
    {13, "flip", {}},
    {14, "autotune", {}},
    {15, "parachute", {AlertTopic::other, Gravity::remark}},
    {16, "EKF check", {AlertTopic::estimator, Gravity::fault}},
    {17, "EKF failsafe", {AlertTopic::estimator, Gravity::failsafe}},
    {18, "barometer", {AlertTopic::barometer, Gravity::fault}},
    {19, "processor stalled", {AlertTopic::processor, Gravity::failsafe}},
    {20, "ADS-B failsafe", {AlertTopic::other_failsafe, Gravity::failsafe}},
    {21, "terrain data", {AlertTopic::other, Gravity::remark}},
    {22, "navigation", {AlertTopic::other, Gravity::remark}},
    {23, "terrain failsafe", {AlertTopic::other_failsafe, Gravity::failsafe}},
    {24, "primary EKF changed", {AlertTopic::estimator, Gravity::remark}},
    {25, "thrust loss", {AlertTopic::thrust, Gravity::fault}},
    {26, "sensor failsafe", {AlertTopic::barometer, Gravity::failsafe}},
    {27, "leak", {AlertTopic::leak, Gravity::failsafe}},
    {28, "pilot input failsafe", {AlertTopic::rc, Gravity::failsafe}},
    {29, "vibration failsafe", {AlertTopic::vibration, Gravity::failsafe}},
    {30, "internal error", {AlertTopic::processor, Gravity::remark}},
    {31, "dead reckoning", {AlertTopic::gps_loss, Gravity::failsafe}},
};

bool holds_phrase(std::string_view text, std::string_view phrase) {
  const std::size_t star = phrase.find('*');
  const std::size_t start = text.find(phrase.substr(0, star));
  return start != std::string_view::npos &&
         (star == std::string_view::npos ||
          text.find(phrase.substr(star + 1), start) != std::string_view::npos);
}

}  // namespace

Meaning meaning_of_text(const std::string& text, std::optional<int> severity) {
  constexpr int error_severity = 3;  // MAV_SEVERITY_ERROR
  static const auto phrases = [] {
    std::vector<Phrases> each;
    for (const auto& [any_of, meaning] : known_phrases) {
      for (const std::string_view phrase : base::split(any_of, '|'))
        each.push_back({phrase, meaning});
    }
    return each;
  }();
  const std::string lower = '^' + base::to_lower(text);
  for (const auto& [phrase, meaning] : phrases) {
    if (holds_phrase(lower, phrase)) return meaning;
  }
  return severity && *severity <= error_severity ? Meaning{AlertTopic::other} : Meaning{};
}

ErrorInWords error_in_words(double subsystem, double code) {
  // A change of estimator gives the new one's number as its code, so there 0 clears nothing.
  constexpr int primary_ekf_subsystem = 24;
  constexpr int barometer_subsystem = 18;
  constexpr int glitch_code = 2;
  const auto* found = std::ranges::find(subsystems, subsystem, &Subsystem::number);
  const bool clears = code == 0 && subsystem != primary_ekf_subsystem;
  ErrorInWords error{fmt::format("Error {},{}", subsystem, code), {AlertTopic::other}};
  if (found != std::end(subsystems)) {
    error.text += fmt::format(": {}{}", found->name, clears ? " cleared" : "");
    error.meaning = found->meaning;
  }
  if (subsystem == barometer_subsystem && code == glitch_code)
    error.meaning.gravity = Gravity::remark;
  if (clears) error.meaning = {};
  return error;
}

}  // namespace mavloom::analysis
