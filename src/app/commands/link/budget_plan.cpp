#include "app/commands/link/budget_plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "app/commands/log/log_file.hpp"
#include "mavloom/autopilot/sender.hpp"
#include "mavloom/autopilot/station.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/schedule/frame_queue.hpp"
#include "monitor/fitting.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::app {
namespace {

double frame_size_of(const wire::MessageSpec& spec, std::size_t payload, BudgetFraming framing) {
  const std::size_t body =
      framing.is_v1 ? wire::v1_header_size + spec.base_length : wire::v2_header_size + payload;
  return static_cast<double>(body + wire::checksum_size +
                             (framing.is_signed ? wire::signature_size : 0));
}

double down_to_three_digits(double value) {
  const double scale = std::pow(10, 2 - std::floor(std::log10(value)));
  // The scheduler works in single precision, where a minimum of 0.2 Hz may be a little less.
  return std::floor(value * scale + 1e-3) / scale;
}

// What a quadcopter with one GPS and one battery sends of ArduPilot's groups, in any flight mode.
// The others need more equipment, another kind of vehicle, or a calibration under way.
// clang-format off
constexpr std::string_view usual_group_messages[] = {
    "RAW_IMU", "SCALED_IMU2", "SCALED_IMU3", "SCALED_PRESSURE", "SCALED_PRESSURE2", "SYS_STATUS",
    "POWER_STATUS", "MCU_STATUS", "MEMINFO", "MISSION_CURRENT", "GPS_RAW_INT",
    "NAV_CONTROLLER_OUTPUT", "POSITION_TARGET_GLOBAL_INT", "SERVO_OUTPUT_RAW", "RC_CHANNELS",
    "GLOBAL_POSITION_INT", "LOCAL_POSITION_NED", "ATTITUDE", "AHRS2", "ESC_TELEMETRY_1_TO_4",
    "VFR_HUD", "AHRS", "WIND", "SYSTEM_TIME", "TERRAIN_REPORT", "BATTERY_STATUS",
    "EKF_STATUS_REPORT", "VIBRATION",
};
// clang-format on

}  // namespace

bool is_usual_in_its_group(const dialect::Message& message) {
  return std::ranges::count(usual_group_messages, message.name) != 0;
}

std::vector<BudgetLine> lines_of_rates(const node::StreamRates& rates,
                                       const dialect::Dialect& dialect, BudgetFraming framing) {
  std::vector<BudgetLine> lines;
  for (const auto& [id, rate] : rates) {
    const dialect::Message* message = dialect.message(id);
    if (message == nullptr) continue;
    lines.push_back(
        {.message = message,
         .rate = rate,
         .frame_bytes = frame_size_of(message->spec, message->spec.full_length, framing)});
  }
  return lines;
}

Result<std::vector<BudgetLine>> lines_of_tlog(const std::string& path,
                                              const dialect::Dialect& dialect,
                                              BudgetFraming framing) {
  const auto reader = log::Reader::open(path, dialect);
  if (!reader) return fail(reader.error());
  if (reader->format() != log::Format::tlog) {
    return fail(ErrorCode::unsupported,
                path + " is an onboard log, which does not say what a link carried: give a tlog");
  }

  // A longer step is a break in the recording, or a clock that was set.
  constexpr std::int64_t longest_step_us = 10'000'000;
  std::map<std::pair<wire::Address, wire::MessageId>, BudgetLine> totals;
  std::set<wire::Address> stations;
  std::optional<std::int64_t> last_us;
  double seconds = 0;
  for (const log::Record& record : reader->records()) {
    const std::optional<wire::Frame> frame = record.frame();
    if (!frame || frame->spec() == nullptr || !record.time_us) continue;
    const double step_us = static_cast<double>(*record.time_us) -
                           static_cast<double>(last_us.value_or(*record.time_us));
    if (std::abs(step_us) <= longest_step_us) seconds += step_us / 1e6;
    last_us = record.time_us;

    const auto heartbeat = frame->as<msg::Heartbeat>();
    const wire::Address source = frame->source();
    if (source.system == autopilot::station_system ||
        (heartbeat && autopilot::role_of(source.system, *heartbeat) == autopilot::Role::ground)) {
      stations.insert(source);
    }
    const schedule::Lane lane = schedule::lane_of(frame->id());
    if (schedule::is_radio_report(frame->id()) || lane == schedule::Lane::transfer) continue;
    BudgetLine& line = totals[{source, frame->id()}];
    line.message = dialect.message(frame->id());
    line.source = source;
    line.rate.constant = lane < schedule::Lane::control;
    line.rate.hz += 1;
    line.frame_bytes += framing.is_v1 || framing.is_signed
                            ? frame_size_of(*frame->spec(), frame->payload().size(), framing)
                            : static_cast<double>(frame->size());
  }

  if (const Result<> whole = warn_of_damage(path, *reader); !whole) return fail(whole.error());

  std::vector<BudgetLine> lines;
  for (auto& [key, line] : totals) {
    if (stations.contains(key.first) || seconds < 1) continue;
    line.frame_bytes /= line.rate.hz;
    line.rate.hz /= seconds;
    lines.push_back(line);
  }
  if (lines.empty())
    return fail(ErrorCode::invalid_data,
                path + " holds less than a second of a vehicle's telemetry");
  return lines;
}

BudgetPlan plan_budget(std::vector<BudgetLine> lines, double capacity) {
  std::erase_if(lines, [](const BudgetLine& line) { return line.rate.hz <= 0; });
  std::ranges::stable_sort(lines, std::greater(), &BudgetLine::bytes_per_s);
  std::vector<monitor::Demand> demands;
  demands.reserve(lines.size());
  for (const BudgetLine& line : lines) {
    const bool is_heartbeat = line.message->spec.id == msg::Heartbeat::message_spec.id;
    demands.push_back({line.has_rate() ? line.rate.hz : 0, line.frame_bytes,
                       line.rate.constant || is_heartbeat, line.rate.priority, line.rate.min_hz});
  }
  const std::vector<double> rates = monitor::fitting_rates(demands, capacity);

  BudgetPlan plan{.capacity = capacity, .fits = true};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    BudgetLine& line = lines[i];
    if (!line.has_rate()) continue;
    const bool is_slowed = rates[i] < line.rate.hz;
    line.fitting_hz = is_slowed ? down_to_three_digits(rates[i]) : line.rate.hz;
    plan.fits &= !is_slowed;
    plan.total += line.bytes_per_s();
    plan.fitted_total += line.fitting_hz * line.frame_bytes;
  }
  plan.can_fit = plan.fitted_total <= capacity;
  plan.fits &= plan.can_fit;
  plan.lines = std::move(lines);
  return plan;
}

}  // namespace mavloom::app
