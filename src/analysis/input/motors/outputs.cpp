#include <fmt/core.h>

#include <algorithm>

#include "analysis/input/motors/layout.hpp"
#include "analysis/input/motors/speeds.hpp"
#include "analysis/input/read_session.hpp"
#include "analysis/input/signals/record_set.hpp"
#include "analysis/subjects/motors/motors.hpp"

namespace mavloom::analysis {
namespace {

constexpr int min_motors = 4;
constexpr int max_motors = std::size(signals::motor_commands);

const log::CompactColumn* output_column(const log::CompactTable& table, int output) {
  for (const std::string& name :
       {fmt::format("servo{}_raw", output), fmt::format("C{}", output), fmt::format("Ch{}", output),
        fmt::format("Chan{}", output), fmt::format("output[{}]", output - 1),
        fmt::format("control[{}]", output - 1)}) {
    if (const log::CompactColumn* column = table.column(name)) return column;
  }
  return nullptr;
}

// The distance from the lowest to the highest value in `rows`, which are of the column's table.
double range_of(const log::CompactColumn* column, std::span<const TimedRow> rows) {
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

// The rows of the first bank of outputs in which enough move to be motors, or none.
std::vector<TimedRow> motor_rows(const SessionRecords& records) {
  for (const std::string_view message :
       {"SERVO_OUTPUT_RAW", "RCOU", "actuator_motors", "actuator_outputs"}) {
    for (const log::CompactTable* table : records.tables(message)) {
      std::vector<TimedRow> rows = records.rows(*table);
      int moving = 0;
      for (int output = 1; output <= max_outputs && moving < min_motors; ++output) {
        moving += range_of(output_column(*table, output), rows) > 0 ? 1 : 0;
      }
      if (moving == min_motors) return rows;
    }
  }
  return {};
}

// Motors come in pairs, and sweep about the same range.
int count_motors(const log::CompactTable& table, std::span<const TimedRow> rows) {
  const double usual = range_of(output_column(table, 1), rows);
  int count = 0;
  while (count < max_motors && range_of(output_column(table, count + 1), rows) > usual / 2) ++count;
  return count < min_motors ? 0 : count - count % 2;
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
  const int output = output_of_motor(session, 1);
  const std::string_view bank = px4_motor_bank(session);
  double floor = positive({fmt::format("{}_MIN{}", bank, output), "PWM_MAIN_MIN", "PWM_MIN"});
  double ceiling = positive({fmt::format("{}_MAX{}", bank, output), "PWM_MAIN_MAX", "PWM_MAX"});
  if (!session.is_px4() && session.is_vtol()) {
    const double low = positive({"Q_M_PWM_MIN", "Q_THR_MIN_PWM"});
    const double range = positive({"Q_M_PWM_MAX", "Q_THR_MAX_PWM"}) - low;
    floor = low + range * session.parameter({"Q_M_SPIN_MIN"});
    ceiling = low + range * session.parameter({"Q_M_SPIN_MAX"});
  } else if (!session.is_px4()) {
    // Before 3.4, the range was the throttle stick's, and THR_MIN the least of it in thousandths.
    const bool is_old = is_known(session.parameter({"THR_MID"}));
    const bool follows_stick = is_old || session.parameter({"MOT_PWM_MAX"}) == 0;
    const double low = positive({follows_stick ? "RC3_MIN" : "MOT_PWM_MIN"});
    const double range = positive({follows_stick ? "RC3_MAX" : "MOT_PWM_MAX"}) - low;
    floor = low + range * (is_old ? session.parameter({"THR_MIN"}) / 1000
                                  : session.parameter({"MOT_SPIN_MIN"}));
    ceiling = low + range * (is_old ? 1 : session.parameter({"MOT_SPIN_MAX"}));
  }
  if (const double expo = positive({"MOT_THST_EXPO", "Q_M_THST_EXPO"}); expo <= 1)
    motors.expo = expo;
  motors.has_known_limits = ceiling - floor > min_range_us;
  if (!motors.has_known_limits) return;
  motors.floor_us = floor;
  motors.ceiling_us = ceiling;
}

// The value that stands for full power, if the outputs are not pulses. PX4 logs its shares from 0
// to 1, or else what it sends: DShot's 1 to 1,999, or DroneCAN's 1 to 8,191.
std::optional<double> digital_full_scale(const SessionData& session, const log::CompactTable& table,
                                         std::span<const TimedRow> rows) {
  constexpr double dshot_full = 1999;
  constexpr double can_full = 8191;
  constexpr double max_dshot = 2047;
  constexpr double shortest_pulse_us = 890;
  if (table.type->base_name() == "actuator_motors") return 1;
  const log::CompactColumn* column = output_column(table, output_of_motor(session, 1));
  if (!session.is_px4() || column == nullptr) return std::nullopt;
  // A share of the samples must say so, since a single one may be corrupted.
  const auto often = [&](double low, double high) {
    return 200 * std::ranges::count_if(rows,
                                       [&](const TimedRow& row) {
                                         return (*column)[row.index] > low &&
                                                (*column)[row.index] < high;
                                       }) >
           std::ssize(rows);
  };
  const std::string_view bank = px4_motor_bank(session);
  if (bank == "UAVCAN_EC" || often(max_dshot + shortest_pulse_us, can_full + 1)) return can_full;
  const bool is_dshot =
      session.parameter({fmt::format("{}_TIM0", bank)}) < -1 || often(0, shortest_pulse_us);
  return is_dshot ? std::optional(dshot_full) : std::nullopt;
}

// Firmware may cap its outputs below the limit that its parameters give. Commands then lie flat at
// their highest value, as a controller's otherwise never do.
void lower_ceiling_to_plateau(MotorOutputs& motors) {
  constexpr double min_plateau_s = 0.4;
  constexpr double min_share_of_range = 0.8;
  constexpr double min_lead_us = 100;
  double top = 0;
  for (const TimeSeries& command : motors.commands)
    top = std::fmax(top, highest_of(command.points));
  if (top >= motors.ceiling_us ||
      top < motors.floor_us + min_share_of_range * (motors.ceiling_us - motors.floor_us))
    return;
  for (const TimeSeries& command : motors.commands) {
    const Points& points = command.points;
    std::size_t first = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (points.value(i) != top) first = i + 1;
      if (first + 2 > i || points.time(i) - points.time(first) < min_plateau_s) continue;
      const auto is_far_below = [&](const TimeSeries& other) {
        return other.points.value(i) < top - min_lead_us &&
               other.points.value(i) != other.points.value(first);
      };
      if (std::ranges::none_of(motors.commands, is_far_below)) continue;
      motors.ceiling_us = top;
      return;
    }
  }
}

void read_commands(const SessionRecords& records, SessionData& session) {
  constexpr double scaled_floor_us = 1000;
  constexpr double scaled_range_us = 1000;
  constexpr double switched_off_us = 900;
  constexpr double min_pulse_us = 500;
  constexpr double max_pulse_us = 2500;
  int& count = session.report.motors;
  const std::vector<TimedRow> rows = count == 0 ? std::vector<TimedRow>() : motor_rows(records);
  const log::CompactTable* table = rows.empty() ? nullptr : rows.front().table;
  if (count < 0) count = table == nullptr ? min_motors : count_motors(*table, rows);
  if (table == nullptr) return;

  const bool is_by_motor = table->type->base_name() == "actuator_motors";
  const std::optional<double> full_scale = digital_full_scale(session, *table, rows);
  RecordSet record_set(records.content(), rows);
  std::vector<TimeSeries> commands;
  for (int motor = 1; motor <= count; ++motor) {
    const log::CompactColumn* column =
        output_column(*table, is_by_motor ? motor : output_of_motor(session, motor));
    // A constant output is no motor: comparing the others with it would blame one of them.
    if (range_of(column, rows) == 0) return;
    const auto source = record_set.source_for({column->element.name()});
    const PackedColumn& logged = source->fields.front();
    commands.push_back(make_series(source, 1, [&](std::size_t i) {
      if (full_scale > 1 && logged[i] == 0) return switched_off_us;
      const double pulse =
          full_scale ? scaled_floor_us + scaled_range_us * logged[i] / *full_scale : logged[i];
      return pulse >= min_pulse_us && pulse <= max_pulse_us ? pulse : unknown_value;
    }));
  }
  MotorOutputs& motors = session.motors;
  motors.commands = std::move(commands);
  if (!full_scale) {
    read_motor_limits(session);
    if (motors.has_known_limits) lower_ceiling_to_plateau(motors);
    return;
  }
  motors.floor_us = scaled_floor_us;
  motors.ceiling_us = scaled_floor_us + scaled_range_us;
  motors.has_known_limits = true;
}

}  // namespace

void read_motors(const SessionRecords& records, SessionData& session) {
  read_commands(records, session);
  session.motors.places = motor_places(session);
  session.motors.speeds = read_motor_speeds(records, session);
}

}  // namespace mavloom::analysis
