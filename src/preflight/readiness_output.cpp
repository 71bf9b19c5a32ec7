#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text_layout.hpp"
#include "mavloom/preflight/readiness.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::preflight {
namespace {

void write_gaps(base::JsonWriter& json, std::string_view key, const std::optional<RuleGaps>& gaps) {
  json.key(key);
  if (!gaps) {
    json.null();
    return;
  }
  json.begin_array();
  for (const analysis::RuleForecast& rule : *gaps) {
    json.begin_object().member("id", rule.id).member("title", rule.title);
    json.key("needs").begin_array();
    for (const analysis::MessageNeed& need : rule.needs) {
      json.begin_object()
          .member("message", need.message)
          .member("needed_hz", need.needed_hz)
          .member("present_hz", need.present_hz)
          .end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

}  // namespace

std::string_view to_string(CheckState state) {
  constexpr std::string_view names[] = {"pass", "warning", "unknown", "fail"};
  return names[static_cast<std::size_t>(state)];
}

std::string to_text(const Readiness& readiness) {
  constexpr std::size_t line_width = 100;
  const autopilot::VehicleStatus& status = readiness.status;
  std::string text = wire::to_text(status.source);
  if (!status.mode.empty())
    text += fmt::format(": {} in {}", autopilot::to_string(status.kind), status.mode);
  text += '\n';
  for (const CheckItem& item : readiness.items) {
    std::string label = fmt::format("{:<9}{:<18}", to_string(item.state), item.id);
    const auto add = [&](std::string_view mark, std::string_view words) {
      for (const std::string& line : base::wrap(label + std::string(mark), words, line_width))
        text += line + '\n';
      label.assign(label.size(), ' ');
    };
    for (const std::string& finding : item.findings) add("", finding);
    for (const std::string& remedy : item.remedies) add("-> ", remedy);
  }
  if (!readiness.verdict()) return text;
  const auto warnings = std::ranges::count(readiness.items, CheckState::warning, &CheckItem::state);
  if (warnings == 0) return text + "ready to fly\n";
  return text + fmt::format("ready to fly, with {} warning{}\n", warnings, warnings > 1 ? "s" : "");
}

void write_members(base::JsonWriter& json, const Readiness& readiness) {
  json.member("ready", static_cast<bool>(readiness.verdict()))
      .member("source", wire::to_text(readiness.status.source));
  json.key("items").begin_array();
  for (const CheckItem& item : readiness.items) {
    json.begin_object()
        .member("id", item.id)
        .member("state", to_string(item.state))
        .member("findings", item.findings)
        .member("remedies", item.remedies)
        .end_object();
  }
  json.end_array().key("unassessable").begin_object();
  write_gaps(json, "on_board", readiness.gaps_on_board);
  write_gaps(json, "telemetry", readiness.gaps_in_telemetry);
  json.end_object();
}

}  // namespace mavloom::preflight
