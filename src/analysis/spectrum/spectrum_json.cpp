#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "mavloom/analysis/spectrum.hpp"
#include "mavloom/base/json_writer.hpp"

namespace mavloom::analysis {
namespace spectrum {
namespace {

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

std::optional<std::string_view> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void write_decibels(base::JsonWriter& json, std::span<const float> density) {
  constexpr double least_density = 1e-20;
  json.begin_array();
  for (const float value : density)
    json.value(rounded(10 * std::log10(std::max<double>(value, least_density)), 1));
  json.end_array();
}

void write_record(base::JsonWriter& json, const SegmentRecord& record) {
  json.key("record").begin_object().member("offset", record.range.offset);
  json.member("length", record.range.length).member("t", rounded(record.time, 3)).end_object();
}

void write_peaks(base::JsonWriter& json, std::string_view key,
                 std::span<const SpectrumPeak> peaks) {
  constexpr std::array axis_names = {"x", "y", "z"};
  json.key(key).begin_array();
  for (const SpectrumPeak& peak : peaks) {
    json.begin_object().member("sensor", name_of(peak.sensor)).member("instance", peak.instance);
    json.member("axis", axis_names[peak.axis]).member("hz", rounded(peak.hz, 2));
    json.member("low_hz", rounded(peak.low_hz, 2)).member("high_hz", rounded(peak.high_hz, 2));
    json.member("amplitude", rounded(peak.amplitude, 5));
    json.member("prominence_db", rounded(peak.prominence_db, 1));
    json.member("filters", name_of(peak.stage)).member("kind", name_of(peak.kind));
    json.member("order", peak.order > 0 ? std::optional(peak.order) : std::nullopt);
    json.member("reason", peak.reason).member("spectrum", peak.spectrum);
    write_record(json, peak.record);
    json.end_object();
  }
  json.end_array();
}

void write_spectrum(base::JsonWriter& json, const Spectrum& mean, bool with_density) {
  json.begin_object().member("sensor", name_of(mean.sensor)).member("instance", mean.instance);
  json.member("filters", name_of(mean.stage)).member("message", mean.message);
  json.member("unit", mean.sensor == InertialSensor::gyro ? "rad/s" : "m/s^2");
  json.member("rate_hz", rounded(mean.rate_hz, 2)).member("resolution_hz", mean.resolution_hz);
  json.member("segments", mean.segments).member("sampled_s", rounded(mean.sampled_s, 2));
  json.member("has_throttle", mean.has_throttle).member("has_motor_speed", mean.has_motor_speed);
  json.member("folding", unless_empty(mean.folding));
  if (with_density) {
    json.key("density_db").begin_array();
    for (const std::vector<float>& axis : mean.density) write_decibels(json, axis);
    json.end_array();
  }
  json.end_object();
}

void write_notch(base::JsonWriter& json, const NotchProposal& notch) {
  json.begin_object().member("reason", notch.reason).key("settings").begin_array();
  for (const NotchSetting& each : notch.settings) {
    json.begin_object().member("name", each.name).member("value", each.value).key("present");
    // A parameter is stored as a float, whose further digits the user never typed.
    each.present ? json.value(rounded(*each.present, 6)) : json.null();
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace
}  // namespace spectrum

std::string_view name_of(InertialSensor sensor) {
  return sensor == InertialSensor::gyro ? "gyro" : "accel";
}

std::string_view name_of(FilterStage stage) {
  constexpr std::array names = {"before", "after", "unknown"};
  return names[static_cast<std::size_t>(stage)];
}

std::string_view name_of(PeakKind kind) {
  constexpr std::array names = {"motor", "harmonic", "resonance", "oscillation", "unidentified"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(SpectrumPeriod period) {
  constexpr std::array names = {"chosen", "flying", "armed", "logged"};
  return names[static_cast<std::size_t>(period)];
}

std::string to_json(const SpectrumReport& report, const SpectrumJsonOptions& options) {
  std::string out;
  base::JsonWriter json(out);
  json.begin_object();
  spectrum::write_peaks(json, "peaks", report.peaks);
  spectrum::write_peaks(json, "doubtful_peaks", report.doubtful_peaks);
  json.key("notches").begin_array();
  for (const NotchProposal& notch : report.notches) spectrum::write_notch(json, notch);
  json.end_array().member("no_notch_reason", spectrum::unless_empty(report.no_notch_reason));
  json.member("limitation", spectrum::unless_empty(report.limitation));
  json.member("advice", spectrum::unless_empty(report.advice));
  json.member("session", report.session).member("period", name_of(report.period));
  json.key("spans").begin_array();
  for (const Span& span : report.spans)
    json.value(std::vector{spectrum::rounded(span.begin, 3), spectrum::rounded(span.end, 3)});
  json.end_array().key("spectra").begin_array();
  for (const Spectrum& each : report.spectra)
    spectrum::write_spectrum(json, each, options.with_density);
  json.end_array().end_object();
  return out;
}

std::string to_json(const Spectrogram& spectrogram) {
  std::string out;
  base::JsonWriter json(out);
  json.begin_object().member("first_row_hz", spectrogram.first_row_hz);
  json.member("row_hz", spectrogram.row_hz).key("columns").begin_array();
  for (const Spectrogram::Column& column : spectrogram.columns) {
    json.begin_object().member("from", column.from).member("to", column.to);
    json.member("segments", column.segments).member("motor_hz", column.motor_hz);
    spectrum::write_record(json, column.record);
    spectrum::write_decibels(json.key("density_db"), column.density);
    json.end_object();
  }
  json.end_array().end_object();
  return out;
}

}  // namespace mavloom::analysis
