#include "scripted_flight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "analysis/scripted/scribes.hpp"
#include "mavloom/log/cut.hpp"

namespace mavloom::analysis {
namespace {

Moment healthy_at(double time, const Staging& staging) {
  Moment now{.time = time, .is_armed = time >= arming_time && time < disarming_time};
  now.height = std::clamp(std::min({3 * (time - 14), 2 * (64 - time), 18.0}), 0.0, 18.0);
  now.climb = now.is_in(14, 20) ? 3 : now.is_in(55, 64) ? -2 : 0;
  now.is_flying = now.is_in(14, 65.5);
  now.roll = now.target_roll = now.is_flying ? 3 * std::sin(time) : 0;
  now.throttle = now.is_in(13.5, 64.5) ? 40 : 0;
  for (std::size_t i = 0; i < now.motors.size() && now.throttle > 0; ++i)
    now.motors[i] = std::round(1500 + 4 * std::sin(time * static_cast<double>(i + 1)));
  now.barometer_error = 0.1 * std::sin(37 * time);
  now.voltage = 16.2 - time / 200;
  if (!staging.has_wings()) return now;
  now.ground_speed = now.is_flying ? 20 : 0;
  now.airspeed = now.ground_speed + 0.2 * std::sin(7 * time);
  now.forward_throttle = now.is_flying ? 50 : 0;
  now.vtol_state = staging.mav_type == vtol_type ? 4 : 0;
  return now;
}

}  // namespace

void Moment::fall_from(double begin) {
  if (time < begin) return;
  height = std::max(18 - 9 * (time - begin), 0.0);
  climb = height > 0 ? -9 : 0;
}

std::string log_of(Dress dress, const Script& script, const Staging& staging) {
  std::vector<Moment> moments;
  double travelled = 0;
  for (int tick = scribes::first_tick; tick < 700; ++tick) {
    Moment& now = moments.emplace_back(healthy_at(tick / 10.0, staging));
    if (script) script(now);
    now.is_flying = now.is_flying && now.is_armed;
    travelled += now.ground_speed / 10;
    now.north += travelled;
  }
  if (dress == Dress::tlog) return scribes::tlog_of(moments, staging);
  return dress == Dress::ulog ? scribes::ulog_of(moments, staging)
                              : scribes::dataflash_of(moments, staging);
}

Input input_of(const std::string& bytes) {
  const wire::Bytes view{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  return {log::Reader::from_bytes(view).value(), "log"};
}

Report report_of(const std::string& bytes, const Options& options) {
  return analyze(input_of(bytes), options).value();
}

const RuleResult& rule_in(const Report& report, std::string_view id) {
  const auto found = std::ranges::find(report.rules, id, &RuleResult::id);
  if (found == report.rules.end()) throw std::logic_error(fmt::format("no rule {}", id));
  return *found;
}

double filter_time(std::int64_t log_us) {
  const double time = static_cast<double>(log_us) / 1e6;
  return time > scribes::script_epoch / 2 ? time - scribes::script_epoch : time;
}

std::string filtered(const std::string& bytes,
                     const std::function<bool(std::string_view, double)>& keep) {
  std::string rest;
  const auto keep_record = [&](const log::Record& record) {
    return keep(record.type == nullptr ? "" : record.type->base_name(),
                filter_time(record.time_us.value_or(0)));
  };
  scribes::must(log::cut(input_of(bytes).reader, keep_record, [&](std::string_view piece) {
    rest += piece;
    return Result<>();
  }));
  return rest;
}

std::string kinds_of(const std::vector<Cause>& causes) {
  std::vector<std::string> names;
  for (const Cause& cause : causes) {
    names.emplace_back(name_of(cause.kind));
    if (cause.motor) names.back() += fmt::format(" {}", *cause.motor);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace mavloom::analysis
