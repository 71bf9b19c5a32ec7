#include <algorithm>
#include <cmath>

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/log/severity.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::analysis {
namespace {

constexpr int report_version = 1;
constexpr std::size_t min_piece_bytes = std::size_t{64} << 10U;

double to_thousandths(double value) { return std::round(value * 1000) / 1000; }

class ReportWriter {
 public:
  ReportWriter(const TextSink& sink, const Report& report, const JsonOptions& options)
      : sink_(sink), report_(report), options_(options) {}

  void write() {
    json_.begin_object().member("version", report_version);
    objects("files", report_.files);
    objects("causes", report_.causes);
    objects("warnings", report_.warnings);
    objects("rules", report_.rules);
    objects("flights", report_.flights);
    objects("sessions", report_.sessions);
    json_.end_object();
    pass_on();
  }

 private:
  void pass_on() {
    sink_(piece_);
    piece_.clear();
  }

  template <class Item>
  void objects(std::string_view key, const std::vector<Item>& items) {
    json_.key(key).begin_array();
    for (const Item& item : items) {
      json_.begin_object();
      members(item);
      json_.end_object();
      if (piece_.size() >= min_piece_bytes) pass_on();
    }
    json_.end_array();
  }

  template <class Item>
  void object(std::string_view key, const Item& item) {
    json_.key(key).begin_object();
    members(item);
    json_.end_object();
  }

  template <class Item>
  void all_evidence(const std::vector<Item>& items) {
    std::vector<Evidence> all;
    for (const Item& item : items)
      all.insert(all.end(), item.evidence.begin(), item.evidence.end());
    objects("evidence", all);
  }

  void text_or_null(std::string_view key, std::string_view text) {
    text.empty() ? json_.key(key).null() : json_.member(key, text);
  }

  void instance_unless_first(int instance) {
    if (instance != 0) json_.member("instance", instance);
  }

  // A value that was a float is written as one: 12.17, not 12.170000076293945.
  void stored_number(double value) {
    constexpr double max_short_float = 1e7;  // A larger whole number needs all its digits.
    const bool was_float = std::abs(value) < max_short_float && static_cast<float>(value) == value;
    was_float ? json_.value(static_cast<float>(value)) : json_.value(value);
  }

  void members(const Span& span) {
    json_.member("begin_s", to_thousandths(span.begin)).member("end_s", to_thousandths(span.end));
  }

  void members(const ReportFile& file) {
    json_.member("name", file.name).member("format", file.format).member("size", file.size);
    json_.member("sha256", file.sha256).member("damaged_bytes", file.damaged_bytes);
    json_.member("passed_limits", file.passed_limits);
    log::write_packing_json(json_, file.packing ? &*file.packing : nullptr);
  }

  void members(const Evidence& evidence) {
    json_.member("offset", evidence.offset).member("length", evidence.length);
    json_.member("file", evidence.file).member("message", evidence.message);
    json_.member("field", evidence.field);
    if (evidence.text) {
      json_.member("text", *evidence.text);
    } else {
      json_.key("value");
      stored_number(evidence.value);
    }
    json_.member("time_s", to_thousandths(evidence.time));
  }

  void members(const RuleFinding& finding) {
    members(finding.span);
    json_.key("peak");
    finding.peak ? json_.value(to_thousandths(*finding.peak)) : json_.null();
    json_.member("symptom", finding.is_symptom);
    objects("evidence", finding.evidence);
  }

  void members(const RuleResult& rule) {
    json_.member("id", rule.id);
    instance_unless_first(rule.instance);
    json_.member("title", rule.title).member("state", name_of(rule.state));
    json_.member("reason", rule.reason);
    text_or_null("needs", rule.needs);
    text_or_null("signal", rule.signal);
    json_.member("unit", rule.unit).member("fault", rule.is_lower_limit ? "below" : "above");
    json_.key("threshold");
    rule.threshold ? json_.value(to_thousandths(*rule.threshold)) : json_.null();
    json_.member("hold_s", rule.hold).member("source", rule.source);
    objects("assessed", rule.assessed);
    objects("unassessed", rule.unassessed);
    objects("findings", rule.findings);
    all_evidence(rule.findings);
  }

  void members(const Argument& argument) {
    json_.member("text", argument.text);
    text_or_null("rule", argument.rule);
    instance_unless_first(argument.instance);
    objects("evidence", argument.evidence);
  }

  void members(const Cause& cause) {
    const SessionReport& session = report_.sessions[report_.flights[cause.flight].session];
    json_.member("kind", name_of(cause.kind)).member("motor", cause.motor);
    json_.member("flight", cause.flight).member("confidence", name_of(cause.confidence));
    json_.member("summary", cause.summary).key("onset_boot_ms");
    session.clock == log::ClockKind::boot ? json_.value(std::llround(cause.onset * 1000))
                                          : json_.null();
    json_.member("onset_s", to_thousandths(cause.onset));
    json_.member("onset_uncertainty_s", to_thousandths(cause.onset_uncertainty));
    json_.member("ties_with_next", cause.ties_with_next).member("check", cause.check);
    objects("for", cause.supporting);
    objects("against", cause.against);
    all_evidence(cause.supporting);
  }

  void members(const Phase& phase) {
    json_.member("kind", name_of(phase.kind));
    members(phase.span);
  }

  void members(const Signal& signal) {
    json_.member("id", signal.id);
    instance_unless_first(signal.instance);
    json_.member("unit", signal.unit).member("file", signal.origin.file);
    json_.member("message", signal.origin.message).member("fields", signal.origin.fields);
    json_.member("sensor", signal.origin.sensor);
    json_.member("count", signal.points.size() + signal.points_left_out);
    if (!options_.with_points) return;
    json_.key("points").begin_array();
    for (const Point point : signal.points) {
      json_.begin_array().value(to_thousandths(point.time));
      std::isnan(point.value) ? json_.null() : json_.value(to_thousandths(point.value));
      json_.value(point.offset).value(point.length).end_array();
    }
    json_.end_array();
  }

  void location(std::string_view key, const std::optional<RecordLocation>& record) {
    if (record) return object(key, *record);
    json_.key(key).null();
  }

  void members(const RecordLocation& record) {
    json_.member("file", record.file).member("offset", record.offset);
    json_.member("length", record.length);
  }

  void members(const Figure& figure) {
    json_.member("name", figure.name).member("instance", figure.instance);
    json_.member("value", figure.value).member("unit", figure.unit);
    text_or_null("scale", figure.scale);
    json_.member("source", figure.source).member("basis_s", to_thousandths(figure.basis_s));
    objects("evidence", figure.evidence);
  }

  void members(const AircraftIdentity& identity) {
    text_or_null("board_id", identity.board_id);
    location("board_record", identity.board_record);
    json_.member("serial_number", identity.serial_number).member("system_id", identity.system_id);
  }

  void members(const Flight& flight) {
    json_.member("session", flight.session).member("flew", flight.flew);
    json_.member("start_seen", flight.start_is_seen).member("end_seen", flight.end_is_seen);
    json_.member("outcome", name_of(flight.outcome)).member("story", flight.story);
    json_.member("not_examined", flight.not_examined);
    object("armed", flight.armed);
    object("watched", flight.watched);
    objects("phases", flight.phases);
    objects("causes", flight.causes);
    objects("warnings", flight.warnings);
    objects("rules", flight.rules);
    const auto index = static_cast<std::size_t>(&flight - report_.flights.data());
    objects("signals",
            options_.with_points ? report_.signals_with_points(index) : flight.signal_list);
    json_.member("flown_s", to_thousandths(flight.flown_s));
    json_.member("start_utc_us", flight.start_utc_us);
    location("record", flight.record);
    objects("figures", flight.figures);
  }

  void members(const ModeChange& mode) {
    json_.member("name", mode.name);
    object("evidence", mode.evidence);
  }

  void members(const LoggedNotice& notice) {
    json_.member("text", notice.text).member("severity", log::severity_name(notice.severity));
    object("evidence", notice.evidence);
  }

  void members(const LoggedMissionItem& item) {
    json_.member("sequence", item.sequence).member("command", item.command);
    json_.member("latitude", item.latitude).member("longitude", item.longitude);
    json_.member("altitude", to_thousandths(item.altitude));
    object("evidence", item.evidence);
  }

  void members(const WaypointReached& reached) {
    json_.member("sequence", reached.sequence);
    object("evidence", reached.evidence);
  }

  void members(const SessionReport& session) {
    json_.member("file", session.file).member("joined_file", session.joined_file);
    text_or_null("source", session.source ? wire::to_text(*session.source) : "");
    json_.member("vehicle", name_of(session.vehicle));
    json_.member("autopilot", name_of(session.autopilot));
    text_or_null("firmware", session.firmware);
    json_.member("motors", session.motors).member("clock", name_of(session.clock));
    members(session.span);
    json_.member("boot_utc_us", session.boot_utc_us);
    objects("modes", session.modes);
    objects("notices", session.notices);
    objects("mission", session.mission);
    objects("reached", session.reached);
    json_.key("parameters").begin_object();
    for (const SessionParameter& parameter : session.parameters) {
      json_.key(parameter.name);
      stored_number(parameter.value);
    }
    json_.end_object();
    parameter_defaults(session.parameters);
    parameter_records(session.parameters);
    parameter_changes(session.parameters);
    object("identity", session.identity);
  }

  // Most parameters are at their default, so only the others are listed.
  void parameter_defaults(const std::vector<SessionParameter>& parameters) {
    const auto has_default = [](const auto& each) { return each.default_value.has_value(); };
    json_.key("parameter_defaults");
    if (std::ranges::none_of(parameters, has_default)) {
      json_.null();
      return;
    }
    json_.begin_object();
    for (const SessionParameter& parameter : parameters) {
      if (parameter.default_value == parameter.value) continue;
      json_.key(parameter.name);
      if (parameter.default_value) {
        stored_number(*parameter.default_value);
      } else {
        json_.null();
      }
    }
    json_.end_object();
  }

  // These come in the order of the names, which would take more room than the records do.
  void parameter_records(const std::vector<SessionParameter>& parameters) {
    json_.key("parameter_records").begin_array();
    for (const SessionParameter& parameter : parameters) {
      if (parameter.history.empty()) {
        json_.null();
        continue;
      }
      const ParameterValue& first = parameter.history.front();
      json_.begin_array().value(first.file).value(first.offset).value(first.length);
      // A tlog's first value may be the reply to a change, and so says nothing of the time before.
      const std::string& format = report_.files[first.file].format;
      if (format == "tlog" || format == "mavlink-raw") json_.value(to_thousandths(first.time));
      json_.end_array();
    }
    json_.end_array();
  }

  void parameter_changes(const std::vector<SessionParameter>& parameters) {
    json_.key("parameter_changes").begin_array();
    for (const SessionParameter& parameter : parameters) {
      for (std::size_t i = 1; i < parameter.history.size(); ++i) {
        const ParameterValue& change = parameter.history[i];
        json_.begin_object().member("name", parameter.name).key("previous");
        stored_number(parameter.history[i - 1].value);
        json_.key("value");
        stored_number(change.value);
        json_.member("time_s", to_thousandths(change.time)).member("file", change.file);
        json_.member("offset", change.offset).member("length", change.length).end_object();
      }
    }
    json_.end_array();
  }

  const TextSink& sink_;
  std::string piece_;
  base::JsonWriter json_{piece_};
  const Report& report_;
  const JsonOptions& options_;
};

}  // namespace

void write_json(const Report& report, const TextSink& sink, const JsonOptions& options) {
  ReportWriter(sink, report, options).write();
}

std::string to_json(const Report& report, const JsonOptions& options) {
  std::string out;
  write_json(report, [&](std::string_view piece) { out += piece; }, options);
  return out;
}

}  // namespace mavloom::analysis
