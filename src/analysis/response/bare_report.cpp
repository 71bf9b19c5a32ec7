#include "analysis/response/bare_report.hpp"

#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/response/loops.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/sessions.hpp"

namespace mavloom::analysis::response {
namespace {

std::vector<SessionParameter> parameters_in(const log::BootSession& boot,
                                            std::span<const log::LoggedParameter> logged) {
  std::map<std::string_view, SessionParameter> by_name;
  for (const log::LoggedParameter& each : logged) {
    const log::ByteRange range = each.place.range;
    if (each.place.source != boot.source || range.offset >= boot.range.end()) continue;
    SessionParameter& parameter = by_name[each.name];
    if (!boot.holds(range.offset)) parameter.history.clear();
    parameter.name = each.name;
    parameter.value = each.value;
    const double time = parameter.history.empty() ? boot.begin_s : boot.time_of(each.place).seconds;
    parameter.history.push_back({each.value, time, 0, range.offset, range.length});
  }
  std::vector<SessionParameter> parameters;
  parameters.reserve(by_name.size());
  for (auto& [name, parameter] : by_name) parameters.push_back(std::move(parameter));
  return parameters;
}

// The gains tell which loops the vehicle has, but for a VTOL not when it flew on which.
autopilot::VehicleKind kind_by_gains(const SessionReport& session) {
  using enum autopilot::VehicleKind;
  const auto has = [&](std::string_view name) { return find_parameter(session, name) != nullptr; };
  const SessionParameter* quadplane = find_parameter(session, "Q_ENABLE");
  if ((quadplane != nullptr && quadplane->value > 0) || has("VT_TYPE")) return vtol;
  if (has("RLL_RATE_P") || has("RLL2SRV_P") || has("FW_RR_P")) return plane;
  return has("ATC_STR_RAT_P") || has("RO_YAW_RATE_P") ? rover : unknown;
}

}  // namespace

Result<> add_bare_flights(const log::Reader& reader, Report& report) {
  const auto boots = log::read_sessions(reader);
  if (!boots) return fail(boots.error());
  const std::vector<log::LoggedParameter> parameters = log::read_parameters(reader);
  for (const log::BootSession& boot : *boots) {
    const Span span{boot.begin_s, boot.end_s};
    SessionReport session{
        .span = span, .logged = boot, .parameters = parameters_in(boot, parameters)};
    session.vehicle = kind_by_gains(session);
    if (reader.format() == log::Format::ulog) session.autopilot = autopilot::Family::px4;
    if (session.vehicle != autopilot::VehicleKind::vtol) {
      report.flights.push_back({.session = report.sessions.size(),
                                .armed = span,
                                .phases = {{PhaseKind::ground, span}}});
    }
    report.sessions.push_back(std::move(session));
  }
  return reader.check();
}

}  // namespace mavloom::analysis::response
