#include "mavloom/analysis/forecast.hpp"

#include <algorithm>

#include "analysis/input/signals/advice.hpp"
#include "analysis/input/signals/signal_mappings.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/subjects.hpp"

namespace mavloom::analysis {
namespace {

class Forecaster {
 public:
  explicit Forecaster(const PlannedLog& planned) : log_(planned) {
    session_.report.autopilot = planned.autopilot;
    session_.report.vehicle = planned.vehicle;
  }

  bool applies(const Rule& rule) const {
    return rule.signal != nullptr && rule.if_absent.empty() &&
           (!session_.is_of_known_kind() || rule.scope.kinds.contains(log_.vehicle));
  }

  RuleForecast forecast(const Rule& rule) const {
    RuleForecast result{rule.id, rule.title, true};
    const double needed_hz = std::max(rate_to_clear(rule.longest_gap_s()), rule.min_rate_hz);
    const double least_hz =
        std::max(rate_to_clear(rule.longest_gap_s()) / interval_slack, rule.min_rate_hz);
    const auto& others = rule.signal->also_needs;
    for (const SignalDefinition* signal : {&rule.signal->logged_basis(), others[0], others[1]}) {
      if (signal == nullptr) continue;
      const std::string_view message = source_of(*signal);
      if (rate_of(message) >= least_hz) continue;
      if (message.empty()) return {rule.id, rule.title, false};
      result.is_assessable = false;
      if (std::ranges::count(result.needs, message, &MessageNeed::message) == 0)
        result.needs.push_back({std::string(message), needed_hz, rate_of(message)});
    }
    return result;
  }

 private:
  double rate_of(std::string_view message) const {
    const auto found = log_.rates.find(message);
    return found == log_.rates.end() ? 0 : found->second;
  }

  // The reader takes the first message that the log has, however slow it is.
  std::string_view first_present(const SignalDefinition& signal) const {
    const auto mappings = signal_mappings();
    const auto mapping = std::ranges::find(mappings, &signal, &SignalMapping::signal);
    if (mapping == mappings.end()) return {};
    for (const FieldMapping& way : mapping->ways) {
      if (rate_of(way.message) > 0 && !way.is_of_old_firmware &&
          (way.applies == nullptr || way.applies(session_)))
        return way.message;
    }
    return {};
  }

  // The message that the signal would be read from, or else the one to ask for.
  std::string_view source_of(const SignalDefinition& signal) const {
    std::string_view message = first_present(signal);
    if (&signal == &signals::target_roll && !session_.is_px4()) {
      const std::string_view other = first_present(signals::navigation_roll);
      if (rate_of(other) > rate_of(message)) message = other;
    }
    // A plane's on-board log has no rate of climb, which is then found from the height.
    if (&signal == &signals::climb && session_.has_wings() && log_.is_on_board)
      return source_of(signals::height);
    if (!message.empty()) return message;
    const log::Format on_board = session_.is_px4() ? log::Format::ulog : log::Format::dataflash_bin;
    return advised_message(signal, log_.is_on_board ? on_board : log::Format::tlog,
                           session_.is_px4());
  }

  const PlannedLog& log_;
  SessionData session_;
};

}  // namespace

std::vector<RuleForecast> forecast_rules(const PlannedLog& log) {
  const Forecaster forecaster(log);
  std::vector<RuleForecast> forecasts;
  for (const Subject* subject : all_subjects()) {
    for (const Rule* rule : subject->rule_list) {
      if (forecaster.applies(*rule)) forecasts.push_back(forecaster.forecast(*rule));
    }
  }
  return forecasts;
}

}  // namespace mavloom::analysis
