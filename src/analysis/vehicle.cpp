#include <fmt/core.h>

#include <algorithm>

#include "analysis/firmware.hpp"
#include "analysis/history.hpp"
#include "analysis/numbers.hpp"
#include "mavloom/autopilot/family.hpp"

namespace mavloom::analysis {
namespace {

constexpr int max_motors = 12;
constexpr int max_outputs = 16;

// By ArduCopter's FRAME_CLASS, or the name that it announces.
std::optional<autopilot::Airframe> copter_frame(const History& history) {
  if (is_known(history.parameter({"H_COL_MAX"}))) return {{VehicleKind::helicopter}};
  if (const auto frame = autopilot::copter_airframe(history.parameter({"FRAME_CLASS"}))) {
    return frame;
  }
  for (const Notice& notice : history.session.notices) {
    if (const auto frame = autopilot::copter_airframe_in_text(notice.text)) return frame;
  }
  return std::nullopt;
}

const log::Column* output_column(const log::Table& table, int output) {
  for (const std::string& name :
       {fmt::format("servo{}_raw", output), fmt::format("C{}", output), fmt::format("Ch{}", output),
        fmt::format("Chan{}", output), fmt::format("output[{}]", output - 1),
        fmt::format("control[{}]", output - 1)}) {
    if (const log::Column* column = table.column(name)) return column;
  }
  return nullptr;
}

// Over one stretch's rows of the column's table.
double range_of(const log::Column* column, std::span<const Row> rows) {
  if (column == nullptr) return 0;
  double lowest = forever;
  double highest = -forever;
  for (const Row& row : rows) {
    const double value = number_at(*column, row.index);
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  return std::max(highest - lowest, 0.0);
}

// The first bank in which four outputs move.
const log::Table* motor_table(const Stretch& stretch) {
  for (const std::string_view message :
       {"SERVO_OUTPUT_RAW", "RCOU", "actuator_motors", "actuator_outputs"}) {
    for (const log::Table* table : stretch.tables(message)) {
      const std::vector<Row> rows = stretch.rows(*table);
      int moving = 0;
      for (int output = 1; output <= max_outputs && moving < 4; ++output) {
        moving += range_of(output_column(*table, output), rows) > 0 ? 1 : 0;
      }
      if (moving == 4) return table;
    }
  }
  return nullptr;
}

// Motors come in pairs, and sweep about the same range.
int count_motors(const log::Table& table, std::span<const Row> rows) {
  const double usual = range_of(output_column(table, 1), rows);
  int count = 0;
  while (count < max_motors && range_of(output_column(table, count + 1), rows) > usual / 2) ++count;
  return count < 4 ? 0 : count - count % 2;
}

// Without a function for it in the log, motor n is on output n, unless that is known to do else.
int output_of_motor(const History& history, int motor) {
  const bool is_px4 = history.session.autopilot == Autopilot::px4;
  const auto function_of = [&](int output) {
    return history.parameter({is_px4 ? fmt::format("PWM_MAIN_FUNC{}", output)
                                     : fmt::format("SERVO{}_FUNCTION", output)});
  };
  const int wanted = is_px4 ? 100 + motor : motor <= 8 ? 32 + motor : 73 + motor;
  for (int output = 1; output <= max_outputs; ++output) {
    if (function_of(output) == wanted) return output;
  }
  return function_of(motor) > 0 ? 0 : motor;
}

void read_motor_limits(History& history) {
  Motors& motors = history.motors;
  const auto positive = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (history.parameter({name}) > 0) return history.parameter({name});
    }
    return unknown_value;
  };
  double floor = positive({"PWM_MAIN_MIN1", "PWM_MAIN_MIN", "PWM_MIN"});
  double ceiling = positive({"PWM_MAIN_MAX1", "PWM_MAIN_MAX", "PWM_MAX"});
  if (history.session.autopilot != Autopilot::px4) {
    // Before 3.4, the range was the throttle stick's, and THR_MIN the least of it in thousandths.
    const bool is_old = is_known(history.parameter({"THR_MID"}));
    const bool follows_stick = is_old || history.parameter({"MOT_PWM_MAX"}) == 0;
    const double low = positive({follows_stick ? "RC3_MIN" : "MOT_PWM_MIN"});
    const double range = positive({follows_stick ? "RC3_MAX" : "MOT_PWM_MAX"}) - low;
    floor = low + range * (is_old ? history.parameter({"THR_MIN"}) / 1000
                                  : history.parameter({"MOT_SPIN_MIN"}));
    ceiling = low + range * (is_old ? 1 : history.parameter({"MOT_SPIN_MAX"}));
  }
  if (const double expo = positive({"MOT_THST_EXPO"}); expo <= 1) motors.expo = expo;
  motors.has_known_limits = ceiling - floor > 100;
  if (!motors.has_known_limits) return;
  motors.floor = floor;
  motors.ceiling = ceiling;
}

}  // namespace

void identify_vehicle(const Stretch& stretch, History& history) {
  const Content& content = stretch.content();
  Session& session = history.session;
  if (content.summary.vehicle_source == session.source) session.firmware = content.summary.firmware;
  const msg::Heartbeat claimed = claimed_identity(stretch, history);
  const autopilot::Family family = autopilot::family_of(claimed.autopilot);
  if (family == autopilot::Family::ardupilot) session.autopilot = Autopilot::ardupilot;
  if (family == autopilot::Family::px4) session.autopilot = Autopilot::px4;
  const autopilot::Firmware firmware = logged_firmware(stretch, history);
  autopilot::Airframe airframe = autopilot::airframe_of(firmware, claimed.type);
  if (firmware == autopilot::Firmware::copter) airframe = copter_frame(history).value_or(airframe);
  session.vehicle = airframe.kind;
  session.motors = airframe.motors;
  const double rotors = history.parameter({"CA_ROTOR_COUNT"});
  if (session.motors != 0 && rotors >= 4 && rotors <= max_motors)
    session.motors = static_cast<int>(rotors);
}

void read_motors(const Stretch& stretch, History& history) {
  int& count = history.session.motors;
  const log::Table* table = count == 0 ? nullptr : motor_table(stretch);
  const std::vector<Row> rows = table == nullptr ? std::vector<Row>() : stretch.rows(*table);
  if (count < 0) count = table == nullptr ? 4 : count_motors(*table, rows);
  if (table == nullptr) return;

  // PX4's newer topic is by motor, and runs from 0 to 1.
  const bool is_normalised = table->type->base_name() == "actuator_motors";
  std::vector<Signal> commands;
  for (int motor = 1; motor <= count; ++motor) {
    const log::Column* column =
        output_column(*table, is_normalised ? motor : output_of_motor(history, motor));
    // A constant output is no motor: comparing the others with it would blame one of them.
    if (range_of(column, rows) == 0) return;
    Signal command{
        fmt::format("motor.{}", motor),
        "us",
        {stretch.content().index, std::string(table->type->base_name()), {column->element.name()}}};
    command.points.reserve(rows.size());
    for (const Row& row : rows) {
      const double logged = number_at(*column, row.index);
      const double value = is_normalised ? 1000 + 1000 * logged : logged;
      command.points.push_back(row.point(value >= 500 && value <= 2500 ? value : unknown_value));
    }
    commands.push_back(std::move(command));
  }
  if (is_normalised) {
    history.motors = {std::move(commands), 1000, 2000, true};
    return;
  }
  history.motors.commands = std::move(commands);
  read_motor_limits(history);
}

}  // namespace mavloom::analysis
