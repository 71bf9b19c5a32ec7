#include "mavloom/monitor/json.hpp"

#include <cmath>

#include "dialect/fields_json.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::monitor {
namespace {

// Further digits of a measurement say nothing.
std::optional<double> rounded(std::optional<double> reading) {
  if (!reading) return std::nullopt;
  return std::round(*reading * 1e6) / 1e6;
}

std::optional<double> seconds_of(std::optional<Duration> time) {
  return time ? rounded(to_seconds(*time)) : std::nullopt;
}

void write_invalid_elements(base::JsonWriter& json, const dialect::Field& field,
                            dialect::Field::Payload payload) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < field.count(); ++index) {
    if (field.is_invalid(payload, index)) indices.push_back(index);
  }
  if (!indices.empty()) json.member("invalid_elements", indices);
}

void write_row_fields(base::JsonWriter& json, const Row& row) {
  const std::vector<FieldText> fields = row.fields();
  json.key("fields").begin_object();
  for (const FieldText& shown : fields) {
    json.key(shown.field->name);
    if (shown.is_secret) {
      json.null();
    } else {
      dialect::write_field(json, *shown.field, row.payload);
    }
  }
  json.end_object();

  json.key("display").begin_object();
  for (const FieldText& shown : fields) {
    const dialect::Field& field = *shown.field;
    json.key(field.name).begin_object().member("text", shown.text);
    if (!field.units.empty()) json.member("units", field.units);
    if (!field.enum_name.empty()) json.member("enum", field.enum_name);
    if (!field.is_array() && field.is_invalid(row.payload)) json.member("invalid", true);
    if (field.is_array() && !field.is_text()) write_invalid_elements(json, field, row.payload);
    if (shown.is_cut) json.member("cut", true);
    json.end_object();
  }
  json.end_object();
}

void write_row(base::JsonWriter& json, const Row& row) {
  json.begin_object()
      .member("source", wire::to_text(row.source))
      .member("name", row.name)
      .member("id", row.id)
      .member("instance", row.instance)
      .member("count", row.count)
      .member("hz", rounded(row.hz))
      .member("mean_hz", rounded(row.mean_hz))
      .member("bytes_per_s", rounded(row.bytes_per_s))
      .member("share", rounded(row.share))
      .member("jitter_s", seconds_of(row.jitter))
      .member("age_s", seconds_of(row.age))
      .member("stale", row.is_stale);
  write_row_fields(json, row);
  json.end_object();
}

void write_radio(base::JsonWriter& json, const RadioReading& radio) {
  json.begin_object()
      .member("source", wire::to_text(radio.source))
      .member("rssi", radio.rssi)
      .member("remrssi", radio.remote_rssi)
      .member("noise", radio.noise)
      .member("remnoise", radio.remote_noise)
      .member("txbuf", radio.free_buffer)
      .member("fixed", radio.corrected)
      .member("rxerrors", radio.rx_errors)
      .member("rx_errors_per_s", rounded(radio.rx_errors_per_s));
  json.key("tx_errors_per_s").null();  // No report has them.
  json.member("reports", radio.reports).member("age_s", seconds_of(radio.age)).end_object();
}

void write_finding(base::JsonWriter& json, const Problem& finding) {
  json.begin_object()
      .member("cause", to_string(finding.cause))
      .member("fault", finding.is_fault)
      .member("summary", finding.summary)
      .member("fix", finding.fix);
  json.key("figures").begin_object();
  for (const Figure& figure : finding.figures) json.member(figure.name, rounded(figure.value));
  json.end_object();
  json.member("messages", finding.messages);
  json.end_object();
}

void write_stream(base::JsonWriter& json, const MeasuredStream& stream) {
  json.begin_object()
      .member("source", wire::to_text(stream.source))
      .member("name", stream.name)
      .member("id", stream.id)
      .member("requested_hz", rounded(stream.requested_hz))
      .member("achieved_hz", rounded(stream.achieved_hz))
      .member("bytes_per_s", rounded(stream.bytes_per_s))
      .member("fitting_hz", rounded(stream.fitting_hz))
      .end_object();
}

template <class Document>
std::string json_text(const Document& document) {
  std::string text;
  base::JsonWriter json(text);
  write_json(json, document);
  return text;
}

}  // namespace

void write_json(base::JsonWriter& json, const Snapshot& snapshot) {
  json.begin_object()
      .member("link", snapshot.link)
      .member("error", snapshot.error)
      .member("rx_bytes_per_s", rounded(snapshot.rx_bytes_per_s))
      .member("tx_bytes_per_s", rounded(snapshot.tx_bytes_per_s))
      .member("parse_errors_per_s", rounded(snapshot.parse_errors_per_s))
      .member("parse_errors", snapshot.parse_errors);
  json.key("messages").begin_array();
  for (const Row& row : snapshot.rows) write_row(json, row);
  json.end_array().member("frames_without_row", snapshot.frames_without_row);

  json.key("loss").begin_array();
  for (const SourceLoss& loss : snapshot.loss) {
    json.begin_object().member("source", wire::to_text(loss.source));
    json.member("received", loss.received).member("lost", loss.lost);
    if (loss.is_thinned) json.member("thinned", true);
    json.end_object();
  }
  json.end_array();

  if (snapshot.radio) {
    write_radio(json.key("radio"), *snapshot.radio);
  } else {
    json.key("radio").null();
  }
  if (snapshot.diagnosis) {
    write_json(json.key("doctor"), *snapshot.diagnosis);
  } else {
    json.key("doctor").null();
  }
  json.end_object();
}

void write_json(base::JsonWriter& json, const Diagnosis& diagnosis) {
  json.begin_object()
      .member("verdict", to_string(diagnosis.verdict))
      .member("observed_s", seconds_of(diagnosis.observed))
      .member("bytes_per_s", rounded(diagnosis.bytes_per_s))
      .member("capacity_bytes_per_s", rounded(diagnosis.capacity_bytes_per_s))
      .member("loss", rounded(diagnosis.loss));
  json.key("findings").begin_array();
  for (const Problem& finding : diagnosis.findings) write_finding(json, finding);
  json.end_array();
  json.key("streams").begin_array();
  for (const MeasuredStream& stream : diagnosis.streams) write_stream(json, stream);
  json.end_array();
  json.member("cannot_tell", diagnosis.cannot_tell);
  json.end_object();
}

std::string to_json(const Snapshot& snapshot) { return json_text(snapshot); }
std::string to_json(const Diagnosis& diagnosis) { return json_text(diagnosis); }

}  // namespace mavloom::monitor
