#include "mavloom/node/budget.hpp"

#include <algorithm>
#include <cmath>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/schedule/radio_model.hpp"
#include "mavloom/wire/address_text.hpp"
#include "monitor/fitting.hpp"
#include "node/budget/frame_size.hpp"

namespace mavloom::node {
namespace {

// A byte on an 8N1 line takes a start bit, eight data bits and a stop bit.
constexpr double serial_bits_per_byte = 10;
// Air packets end where a frame ends, and the other side's heartbeats take some turns.
constexpr double usable_share_of_air_rate = 0.9;
constexpr wire::MessageId highest_mavlink1_id = 255;

double down_to_three_digits(double value) {
  const double scale = std::pow(10, 2 - std::floor(std::log10(value)));
  // The scheduler works in single precision, where a minimum of 0.2 Hz may be a little less.
  return std::floor(value * scale + 1e-3) / scale;
}

BudgetPlan fit_lines(std::vector<BudgetLine> lines, double capacity) {
  std::erase_if(lines, [](const BudgetLine& line) { return line.rate.hz <= 0; });
  std::ranges::stable_sort(lines, std::greater(), &BudgetLine::bytes_per_s);
  std::vector<monitor::Demand> demands;
  demands.reserve(lines.size());
  for (const BudgetLine& line : lines) {
    const bool is_heartbeat = line.id == msg::Heartbeat::message_spec.id;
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

}  // namespace

std::optional<double> link_capacity(const LinkLimits& limits) {
  std::optional<double> capacity = limits.bytes_per_s;
  const auto limit = [&](double most) { capacity = std::min(capacity.value_or(most), most); };
  if (limits.baud != 0) limit(limits.baud / serial_bits_per_byte);
  if (limits.air_rate != 0) {
    const auto air = schedule::radio_capacity(
        {.air_rate = limits.air_rate, .ecc = limits.ecc, .baud = UINT32_MAX});
    limit(usable_share_of_air_rate * (limits.both_ways ? air.each_way : air.one_way));
    if (limits.baud == 0) limit(schedule::RadioSettings().baud / serial_bits_per_byte);
  }
  return capacity;
}

BudgetPlan plan_budget(const BudgetRequest& request, const dialect::Dialect& dialect) {
  std::vector<BudgetLine> all;
  for (const auto& [id, rate] : request.wanted.rates) {
    const dialect::Message* message = dialect.message(id);
    if (message == nullptr) continue;
    all.push_back(
        {.id = id,
         .name = std::string(message->name),
         .rate = rate,
         .frame_bytes = frame_size_of(message->spec, message->spec.full_length, request.framing)});
  }
  std::set<wire::MessageId> rare = request.wanted.rare;
  for (const BudgetLine& line : request.measured) {
    rare.erase(line.id);
    if (!request.wanted.rates.contains(line.id)) all.push_back(line);
  }

  std::vector<BudgetLine> counted;
  std::vector<std::string> not_counted;
  std::vector<std::string> beyond_mavlink1;
  for (BudgetLine& line : all) {
    if (line.rate.hz > 0 && rare.contains(line.id)) {
      not_counted.push_back(line.name);
    } else if (request.framing.is_v1 && line.id > highest_mavlink1_id) {
      beyond_mavlink1.push_back(line.name);
    } else {
      counted.push_back(std::move(line));
    }
  }
  BudgetPlan plan = fit_lines(std::move(counted), request.capacity);
  plan.not_counted = std::move(not_counted);
  plan.beyond_mavlink1 = std::move(beyond_mavlink1);
  return plan;
}

std::string to_json(const BudgetPlan& plan) {
  const auto when = [](bool is_known, double value) {
    return is_known ? std::optional(value) : std::nullopt;
  };
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().member("capacity_bytes_per_s", plan.capacity);
  json.member("total_bytes_per_s", plan.total).member("fits", plan.fits);
  json.member("fitting_bytes_per_s", when(plan.can_fit, plan.fitted_total));
  json.key("streams").begin_array();
  for (const BudgetLine& line : plan.lines) {
    json.begin_object().member("name", line.name).member("id", line.id);
    json.member("source", line.source ? std::optional(wire::to_text(*line.source)) : std::nullopt);
    json.member("hz", when(line.has_rate(), line.rate.hz)).member("frame_bytes", line.frame_bytes);
    json.member("bytes_per_s", when(line.has_rate(), line.bytes_per_s()));
    json.member("fitting_hz", when(line.has_rate() && plan.can_fit, line.fitting_hz)).end_object();
  }
  json.end_array().member("not_counted", plan.not_counted).end_object();
  return text;
}

}  // namespace mavloom::node
