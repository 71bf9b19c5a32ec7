#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "preflight/judge/judges.hpp"

namespace mavloom::preflight {
namespace {

RuleGaps gaps_of(const Survey& survey, bool is_on_board, autopilot::MessageRates rates) {
  const autopilot::Family family = survey.status.firmware == autopilot::Firmware::px4
                                       ? autopilot::Family::px4
                                       : survey.settings.value.family;
  RuleGaps gaps =
      analysis::forecast_rules({is_on_board, family, survey.status.kind, std::move(rates)});
  std::erase_if(gaps, [](const analysis::RuleForecast& rule) { return rule.is_assessable; });
  return gaps;
}

RuleGaps gaps_with(const Survey& survey, const autopilot::LogSetting& log) {
  return gaps_of(survey, true,
                 autopilot::logged_rates(survey.settings.value.firmware, survey.version, log));
}

std::string names_of(const RuleGaps& gaps) {
  std::vector<std::string_view> ids;
  for (const analysis::RuleForecast& rule : gaps) ids.push_back(rule.id);
  return fmt::format("{}", fmt::join(ids, ", "));
}

// The least that must be added to a setting for all the rules that any setting allows. It switches
// everything on, and then takes back each change that no rule needs, the costliest first.
autopilot::LogSetting best_log_setting(const Survey& survey, const autopilot::LogSetting& present) {
  const std::vector<std::uint32_t> bits = autopilot::log_mask_bits(survey.settings.value.firmware);
  autopilot::LogSetting best = present;
  best.why_no_log.clear();
  best.rate_limit_hz = 0;
  for (const std::uint32_t bit : bits) best.mask |= bit;
  const std::size_t fewest_gaps = gaps_with(survey, best).size();
  const auto take_if_as_good = [&](const autopilot::LogSetting& other) {
    if (gaps_with(survey, other).size() <= fewest_gaps) best = other;
  };
  for (const std::uint32_t bit : bits) {
    autopilot::LogSetting without = best;
    without.mask &= ~bit | present.mask;
    take_if_as_good(without);
  }
  autopilot::LogSetting limited = best;
  limited.rate_limit_hz = present.rate_limit_hz;
  take_if_as_good(limited);
  return best;
}

void judge_on_board_log(const Survey& survey, Readiness& readiness) {
  ItemBuilder item(readiness, "logging");
  item.mark_as_advice();
  const std::optional<autopilot::LogSetting>& log = survey.settings.value.log;
  if (!log) return item.add_unread_settings(survey);
  if (autopilot::log_mask_bits(survey.settings.value.firmware).empty())
    return item.add(CheckState::unknown, "what this firmware logs is not known");
  readiness.gaps_on_board = gaps_with(survey, *log);
  if (!log->why_no_log.empty())
    return item.add(CheckState::warning, "no log will be kept on board: " + log->why_no_log,
                    log->remedy);
  if (is_flagged_unhealthy(survey, msg::MavSysStatusSensor::logging))
    item.add(CheckState::warning, "the autopilot cannot write its log", "check its card");

  const autopilot::LogSetting best = best_log_setting(survey, *log);
  const RuleGaps lasting = gaps_with(survey, best);
  RuleGaps mendable = *readiness.gaps_on_board;
  std::erase_if(mendable, [&](const analysis::RuleForecast& rule) {
    return std::ranges::count(lasting, rule.id, &analysis::RuleForecast::id) > 0;
  });
  std::vector<std::string> changes;
  if (best.mask != log->mask) changes.push_back(fmt::format("{} to {}", log->mask_name, best.mask));
  if (best.rate_limit_hz != log->rate_limit_hz)
    changes.push_back(fmt::format("{} to 0", log->rate_limit_name));
  if (mendable.empty()) {
    item.add(CheckState::pass,
             fmt::format("{} is {}, and no setting would serve more of the analyser's rules",
                         log->mask_name, log->mask));
  } else {
    item.add(CheckState::warning,
             "the on-board log would leave unassessable: " + names_of(mendable),
             fmt::format("set {}, and reboot", fmt::join(changes, " and ")));
  }
  if (!lasting.empty())
    item.add(CheckState::pass, "no setting is enough for: " + names_of(lasting));
}

void judge_telemetry(const Survey& survey, Readiness& readiness) {
  ItemBuilder item(readiness, "telemetry");
  item.mark_as_advice();
  if (!survey.streams)
    return item.add(CheckState::unknown, "its streams were not measured", ask_again);
  RuleGaps mendable = readiness.gaps_in_telemetry.emplace(gaps_of(survey, false, *survey.streams));
  RuleGaps lasting;
  std::map<std::string, double> wanted_hz;
  for (const analysis::RuleForecast& rule : mendable) {
    if (rule.needs.empty()) lasting.push_back(rule);
    for (const analysis::MessageNeed& need : rule.needs)
      wanted_hz[need.message] = std::max(wanted_hz[need.message], std::ceil(need.needed_hz));
  }
  std::erase_if(mendable, [](const analysis::RuleForecast& rule) { return rule.needs.empty(); });
  if (mendable.empty()) {
    item.add(CheckState::pass,
             "no other rates would let a tlog serve more of the analyser's rules");
  } else {
    std::vector<std::string> rates;
    rates.reserve(wanted_hz.size());
    for (const auto& [message, hz] : wanted_hz)
      rates.push_back(fmt::format("{} {:g}", message, hz));
    item.add(CheckState::warning,
             "a tlog of this link would leave unassessable: " + names_of(mendable),
             fmt::format("if the link has room, 'mavloom rate MESSAGE HZ' for: {}",
                         fmt::join(rates, ", ")));
  }
  if (!lasting.empty()) item.add(CheckState::pass, "no rate is enough for: " + names_of(lasting));
}

}  // namespace

void judge_logging(const Survey& survey, Readiness& readiness) {
  judge_on_board_log(survey, readiness);
  judge_telemetry(survey, readiness);
}

}  // namespace mavloom::preflight
