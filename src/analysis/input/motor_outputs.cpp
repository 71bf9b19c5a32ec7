#include <fmt/core.h>

#include <algorithm>

#include "analysis/input/read_session.hpp"
#include "analysis/input/record_set.hpp"
#include "analysis/subjects/motors/motors.hpp"

namespace mavloom::analysis {
namespace {

constexpr int min_motors = 4;
constexpr int max_motors = std::size(signals::motor_commands);
constexpr int max_outputs = 16;

const log::Column* output_column(const log::Table& table, int output) {
  for (const std::string& name :
       {fmt::format("servo{}_raw", output), fmt::format("C{}", output), fmt::format("Ch{}", output),
        fmt::format("Chan{}", output), fmt::format("output[{}]", output - 1),
        fmt::format("control[{}]", output - 1)}) {
    if (const log::Column* column = table.column(name)) return column;
  }
  return nullptr;
}

// The distance from the lowest to the highest value in `rows`, which are of the column's table.
double range_of(const log::Column* column, std::span<const TimedRow> rows) {
  if (column == nullptr) return 0;
  double lowest = forever;
  double highest = -forever;
  for (const TimedRow& row : rows) {
    const double value = (*column)[row.index];
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  return std::max(highest - lowest, 0.0);
}

// Finds the first bank of outputs in which enough move to be motors.
const log::Table* motor_table(const SessionRecords& records) {
  for (const std::string_view message :
       {"SERVO_OUTPUT_RAW", "RCOU", "actuator_motors", "actuator_outputs"}) {
    for (const log::Table* table : records.tables(message)) {
      const std::vector<TimedRow> rows = records.rows(*table);
      int moving = 0;
      for (int output = 1; output <= max_outputs && moving < min_motors; ++output) {
        moving += range_of(output_column(*table, output), rows) > 0 ? 1 : 0;
      }
      if (moving == min_motors) return table;
    }
  }
  return nullptr;
}

// Motors come in pairs, and sweep about the same range.
int count_motors(const log::Table& table, std::span<const TimedRow> rows) {
  const double usual = range_of(output_column(table, 1), rows);
  int count = 0;
  while (count < max_motors && range_of(output_column(table, count + 1), rows) > usual / 2) ++count;
  return count < min_motors ? 0 : count - count % 2;
}

// If the log gives no output the motor's function, motor n is on output n. The result is 0 if that
// output is known to do something else.
int output_of_motor(const SessionData& session, int motor) {
  // The numbers of the output functions are these plus the motor's own.
  constexpr int px4_function_base = 100;
  constexpr int ardupilot_function_base = 32;
  constexpr int ardupilot_base_from_motor_9 = 73;
  const bool is_px4 = session.is_px4();
  const auto function_of = [&](int output) {
    return session.parameter({is_px4 ? fmt::format("PWM_MAIN_FUNC{}", output)
                                     : fmt::format("SERVO{}_FUNCTION", output)});
  };
  const int ardupilot_base = motor < 9 ? ardupilot_function_base : ardupilot_base_from_motor_9;
  const int wanted = motor + (is_px4 ? px4_function_base : ardupilot_base);
  for (int output = 1; output <= max_outputs; ++output) {
    if (function_of(output) == wanted) return output;
  }
  return function_of(motor) > 0 ? 0 : motor;
}

void read_motor_limits(SessionData& session) {
  constexpr double min_range_us = 100;
  MotorOutputs& motors = session.motors;
  const auto positive = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (session.parameter({name}) > 0) return session.parameter({name});
    }
    return unknown_value;
  };
  double floor = positive({"PWM_MAIN_MIN1", "PWM_MAIN_MIN", "PWM_MIN"});
  double ceiling = positive({"PWM_MAIN_MAX1", "PWM_MAIN_MAX", "PWM_MAX"});
  if (!session.is_px4()) {
    // Before 3.4, the range was the throttle stick's, and THR_MIN the least of it in thousandths.
    const bool is_old = is_known(session.parameter({"THR_MID"}));
    const bool follows_stick = is_old || session.parameter({"MOT_PWM_MAX"}) == 0;
    const double low = positive({follows_stick ? "RC3_MIN" : "MOT_PWM_MIN"});
    const double range = positive({follows_stick ? "RC3_MAX" : "MOT_PWM_MAX"}) - low;
    floor = low + range * (is_old ? session.parameter({"THR_MIN"}) / 1000
                                  : session.parameter({"MOT_SPIN_MIN"}));
    ceiling = low + range * (is_old ? 1 : session.parameter({"MOT_SPIN_MAX"}));
  }
  if (const double expo = positive({"MOT_THST_EXPO"}); expo <= 1) motors.expo = expo;
  motors.has_known_limits = ceiling - floor > min_range_us;
  if (!motors.has_known_limits) return;
  motors.floor_us = floor;
  motors.ceiling_us = ceiling;
}

}  // namespace

void read_motor_outputs(const SessionRecords& records, SessionData& session) {
  constexpr double normalised_floor_us = 1000;
  constexpr double normalised_range_us = 1000;
  constexpr double min_pulse_us = 500;
  constexpr double max_pulse_us = 2500;
  int& count = session.report.motors;
  const log::Table* table = count == 0 ? nullptr : motor_table(records);
  const std::vector<TimedRow> rows =
      table == nullptr ? std::vector<TimedRow>() : records.rows(*table);
  if (count < 0) count = table == nullptr ? min_motors : count_motors(*table, rows);
  if (table == nullptr) return;

  // PX4's newer topic is numbered by motor, not by output, and runs from 0 to 1.
  const bool is_normalised = table->type->base_name() == "actuator_motors";
  RecordSet record_set(records.content(), table->type->base_name(), rows);
  std::vector<TimeSeries> commands;
  for (int motor = 1; motor <= count; ++motor) {
    const log::Column* column =
        output_column(*table, is_normalised ? motor : output_of_motor(session, motor));
    // A constant output is no motor: comparing the others with it would blame one of them.
    if (range_of(column, rows) == 0) return;
    const auto source = record_set.source_for({column->element.name()});
    const PackedColumn& logged = source->fields.front();
    commands.push_back(make_series(source, 1, [&](std::size_t i) {
      const double pulse =
          is_normalised ? normalised_floor_us + normalised_range_us * logged[i] : logged[i];
      return pulse >= min_pulse_us && pulse <= max_pulse_us ? pulse : unknown_value;
    }));
  }
  MotorOutputs& motors = session.motors;
  motors.commands = std::move(commands);
  if (!is_normalised) return read_motor_limits(session);
  motors.floor_us = normalised_floor_us;
  motors.ceiling_us = normalised_floor_us + normalised_range_us;
  motors.has_known_limits = true;
}

}  // namespace mavloom::analysis
