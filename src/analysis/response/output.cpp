#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analysis/math/series.hpp"
#include "mavloom/analysis/response.hpp"
#include "mavloom/base/json_writer.hpp"

namespace mavloom::analysis {
namespace response {
namespace {

// No estimate is good to more decimals, and the last bits differ between compilers.
double rounded(double value) {
  constexpr double steps_per_unit = 1e4;
  return std::round(value * steps_per_unit) / steps_per_unit;
}

std::optional<double> rounded(std::optional<double> value) {
  return value ? std::optional(rounded(*value)) : std::nullopt;
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void write_spans(base::JsonWriter& json, std::string_view key, const std::vector<Span>& spans) {
  json.key(key).begin_array();
  for (const Span& span : spans) json.value(std::vector{rounded(span.begin), rounded(span.end)});
  json.end_array();
}

void write_loop(base::JsonWriter& json, const FlownLoop& loop) {
  json.member("axis", name_of(loop.axis)).member("actuators", name_of(loop.actuators));
  json.member("session", loop.session).member("flights", loop.flights);
  write_spans(json, "spans", loop.spans);
  json.key("gains").begin_object();
  for (const LoopGain& gain : loop.gains) json.member(gain.name, static_cast<float>(gain.value));
  json.end_object();
  json.member("target", unless_empty(loop.target)).member("measured", unless_empty(loop.measured));
  json.member("degrees_per_unit",
              loop.target.empty() ? std::nullopt : std::optional(loop.degrees_per_unit));
  json.member("sample_hz", rounded(loop.sample_hz));
}

void write_curve(base::JsonWriter& json, const std::vector<ResponsePoint>& curve) {
  json.key("curve").begin_object();
  for (const auto& [key, member] : {std::pair("time_s", &ResponsePoint::time),
                                    {"value", &ResponsePoint::value},
                                    {"low", &ResponsePoint::low},
                                    {"high", &ResponsePoint::high}}) {
    json.key(key).begin_array();
    for (const ResponsePoint& point : curve) json.value(rounded(point.*member));
    json.end_array();
  }
  json.end_object();
}

void write_response(base::JsonWriter& json, const StepResponse& response) {
  json.begin_object();
  write_loop(json, response.loop);
  json.member("rise_s", rounded(response.rise_s)).member("peak", rounded(response.peak));
  json.member("earliest_rise_s", rounded(response.earliest_rise_s));
  json.member("latest_rise_s", rounded(response.latest_rise_s));
  json.member("peak_error", rounded(response.peak_error));
  json.member("peak_s", rounded(response.peak_s));
  json.member("overshoot_percent", rounded(response.overshoot_percent));
  json.member("settling_s", rounded(response.settling_s));
  json.member("fit", rounded(response.fit)).member("excited_hz", rounded(response.excited_hz));
  json.member("trust", name_of(response.trust)).key("checks").begin_array();
  for (const TrustCheck& check : response.checks) {
    json.begin_object().member("id", check.id).member("trust", name_of(check.trust));
    json.member("text", check.text).end_object();
  }
  json.end_array().member("advice", unless_empty(response.advice));
  write_spans(json, "used", response.used);
  write_curve(json, response.curve);
  json.end_object();
}

// Indents a paragraph, and breaks it at spaces to fit a terminal.
std::string paragraph(std::string_view label, std::string_view text) {
  constexpr std::size_t width = 86;
  std::string lines;
  for (; !text.empty(); label = "") {
    const std::size_t end = text.size() <= width ? text.size() : text.rfind(' ', width);
    lines += fmt::format("  {:<10}{}\n", label, text.substr(0, end));
    text.remove_prefix(end < text.size() ? end + 1 : text.size());
  }
  return lines;
}

std::string milliseconds_text(double seconds) {
  constexpr double milliseconds_per_second = 1000;
  return fmt::format("{:.0f} ms", seconds * milliseconds_per_second);
}

std::string place_text(const FlownLoop& loop) {
  if (loop.spans.empty()) return "";
  std::string text = loop.flights.size() > 1 ? ", flights" : ", flight";
  for (const std::size_t flight : loop.flights) text += fmt::format(" {},", flight + 1);
  return text + fmt::format(" {:.0f} to {:.0f} s", loop.spans.front().begin, loop.spans.back().end);
}

std::string gains_text(const FlownLoop& loop) {
  std::string text;
  for (const LoopGain& gain : loop.gains) {
    if (gain.value == 0) continue;
    text += fmt::format("{}{}={:.4g}", text.empty() ? "" : " ", gain.name, gain.value);
  }
  return text;
}

std::string rise_text(const StepResponse& response) {
  if (!response.rise_s)
    return "not seen to reach 90% in " + milliseconds_text(response.curve.back().time);
  return fmt::format(
      "{} to 90% ({} {})", milliseconds_text(*response.rise_s),
      milliseconds_text(response.earliest_rise_s.value_or(0)),
      response.latest_rise_s ? "to " + milliseconds_text(*response.latest_rise_s) : "or longer");
}

std::string response_text(const StepResponse& response) {
  const FlownLoop& loop = response.loop;

  std::string text =
      fmt::format("{} ({}{})\n", name_of(loop.axis), name_of(loop.actuators), place_text(loop));
  text += paragraph("Rise", rise_text(response));
  text += paragraph("Peak", fmt::format("{:.2f} ± {:.2f} at {}: {:.0f}% overshoot", response.peak,
                                        response.peak_error, milliseconds_text(response.peak_s),
                                        response.overshoot_percent));
  text += paragraph("Settling", response.settling_s
                                    ? milliseconds_text(*response.settling_s) + " to within 10%"
                                    : "not seen to stay within 10%");
  std::string trust(name_of(response.trust));
  if (response.trust != Trust::good) trust += '.';
  for (const TrustCheck& check : response.checks) {
    if (check.trust != Trust::good) trust += " " + check.text;
  }
  text += paragraph("Trust", trust) + paragraph("Better", response.advice);
  text += paragraph("From",
                    fmt::format("{} and {} at {:.0f} Hz: {:.0f} s of movement, {:.0f}% "
                                "explained",
                                loop.target, loop.measured, loop.sample_hz.value_or(0),
                                total_length(response.used), std::floor(response.fit * percent)));
  return text + paragraph("Gains", gains_text(loop));
}

bool is_same_refusal(const RefusedResponse& one, const RefusedResponse& other) {
  return one.reason == other.reason && one.advice == other.advice &&
         one.loop.session == other.loop.session && one.loop.spans == other.loop.spans &&
         one.loop.actuators == other.loop.actuators;
}

}  // namespace
}  // namespace response

std::string_view name_of(RateAxis axis) {
  constexpr std::array names = {"roll", "pitch", "yaw"};
  return names.at(static_cast<std::size_t>(axis));
}

std::string_view name_of(Actuators actuators) {
  constexpr std::array names = {"rotors", "surfaces", "steering", "thrusters"};
  return names.at(static_cast<std::size_t>(actuators));
}

std::string_view name_of(Trust trust) {
  constexpr std::array names = {"poor", "fair", "good"};
  return names.at(static_cast<std::size_t>(trust));
}

std::string_view name_of(ResponseObstacle obstacle) {
  constexpr std::array names = {"not_flown", "not_logged",  "too_slow",
                                "gaps",      "no_movement", "unexplained"};
  return names.at(static_cast<std::size_t>(obstacle));
}

std::string to_json(const RateResponses& responses) {
  std::string out;
  base::JsonWriter json(out);
  json.begin_object().key("axes").begin_array();
  for (const StepResponse& each : responses.axes) response::write_response(json, each);
  json.end_array().key("refused").begin_array();
  for (const RefusedResponse& each : responses.refused) {
    response::write_loop(json.begin_object(), each.loop);
    json.member("obstacle", name_of(each.obstacle)).member("reason", each.reason);
    json.member("advice", each.advice).end_object();
  }
  json.end_array().end_object();
  return out;
}

std::string to_text(const RateResponses& responses) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : "\n") + part; };
  for (const StepResponse& each : responses.axes) add(response::response_text(each));
  for (auto next = responses.refused.begin(); next != responses.refused.end();) {
    const RefusedResponse& first = *next;
    std::string axes;
    for (; next != responses.refused.end() && response::is_same_refusal(first, *next); ++next)
      axes += fmt::format("{}{}", axes.empty() ? "" : ", ", name_of(next->loop.axis));
    const FlownLoop& loop = first.loop;
    add(fmt::format("{} ({}{}): no step response\n", axes, name_of(loop.actuators),
                    response::place_text(loop)) +
        response::paragraph("Why", first.reason) + response::paragraph("To do", first.advice));
  }
  return text;
}

}  // namespace mavloom::analysis
