#include <map>
#include <string_view>
#include <utility>

#include "analysis/input/read_session.hpp"

namespace mavloom::analysis {
namespace {

// An on-board log lists all parameters within this time of its start, which may be the arming.
constexpr double max_parameter_listing_s = 10;

// Tells whether a record gives the value that the session began with, in place of one that was
// carried over from an earlier boot.
bool replaces_carried_value(const SessionRecords& records, const SessionReport& report,
                            const SessionParameter& parameter, const ParameterValue& next) {
  if (records.holds(parameter.history.back().offset)) return false;
  return !records.holds(next.offset) ||
         (!records.content().is_tlog() && next.time < report.span.begin + max_parameter_listing_s);
}

}  // namespace

// A ground station fetches parameters once, perhaps a boot earlier or later. So a value from after
// the session is taken if there is no other.
void read_parameter_histories(const SessionRecords& records, SessionData& session) {
  SessionReport& report = session.report;
  std::map<std::string_view, SessionParameter> by_name;
  for (const log::LoggedParameter& logged : records.content().parameters) {
    if (logged.place.source != report.source) continue;
    const log::ByteRange range = logged.place.range;
    const auto [found, is_new] = by_name.try_emplace(logged.name);
    if (!is_new && range.offset >= report.end_offset) continue;

    SessionParameter& parameter = found->second;
    ParameterValue next{logged.value, report.span.begin, report.file, range.offset, range.length};
    if (records.holds(range.offset)) next.time = report.logged.time_of(logged.place).seconds;
    if (range.offset >= report.end_offset) next.time = report.span.end;
    if (!is_new && replaces_carried_value(records, report, parameter, next))
      parameter.history.clear();
    parameter.history.push_back(next);
    parameter.value = logged.value;
    parameter.default_value = logged.default_value;
  }
  report.parameters.reserve(by_name.size());
  for (auto& [name, parameter] : by_name) {
    parameter.name = name;
    report.parameters.push_back(std::move(parameter));
  }
}

}  // namespace mavloom::analysis
