#include "mavloom/preflight/plan_verification.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mavloom::preflight {

std::optional<bool> PlanVerification::is_held() const {
  if (lists.empty() || !lists.front().vehicle_items) return std::nullopt;
  return std::ranges::all_of(lists, [](const auto& list) { return list.differences.empty(); });
}

bool PlanVerification::is_sound() const {
  return std::ranges::none_of(findings, &PlanFinding::is_error);
}

service::Completion PlanVerification::verdict() const {
  using service::FailureKind;
  if (lists.empty()) return service::failed(FailureKind::bad_request, "the file holds no items");
  if (is_held() == false) {
    return service::failed(FailureKind::mismatch,
                           fmt::format("the vehicle does not hold this file{}",
                                       is_sound() ? "" : ", and the plan is not sound"));
  }
  return is_sound() ? service::confirmed()
                    : service::failed(FailureKind::refused, "the plan is not sound");
}

std::string to_text(const PlanVerification& verification) {
  std::string text;
  for (const ListComparison& list : verification.lists) {
    const std::string_view on_vehicle = !list.vehicle_items        ? ""
                                        : list.differences.empty() ? ", which the vehicle holds"
                                                                   : ", but on the vehicle:";
    text += fmt::format("{}: {} item{}{}\n", service::list_name(list.type), list.file_items,
                        list.file_items == 1 ? "" : "s", on_vehicle);
    for (const std::string& difference : list.differences) text += "  " + difference + '\n';
  }
  for (const PlanFinding& finding : verification.findings)
    text += fmt::format("{}: {}\n", finding.is_error ? "error" : "warning", finding.text);
  for (const std::string& note : verification.notes) text += "note: " + note + '\n';
  if (verification.is_sound() && !verification.lists.empty()) {
    text += verification.is_held().has_value()
                ? "the file's plan is sound for this vehicle\n"
                : "no error in the file alone; with a link, it is checked against the vehicle\n";
  }
  return text;
}

void write_members(base::JsonWriter& json, const PlanVerification& verification) {
  json.member("held", verification.is_held()).member("sound", verification.is_sound());
  json.key("lists").begin_array();
  for (const ListComparison& list : verification.lists) {
    json.begin_object()
        .member("list", service::list_name(list.type))
        .member("file_items", list.file_items)
        .member("vehicle_items", list.vehicle_items)
        .member("differences", list.differences)
        .end_object();
  }
  json.end_array().key("findings").begin_array();
  for (const PlanFinding& finding : verification.findings) {
    json.begin_object()
        .member("severity", finding.is_error ? "error" : "warning")
        .member("code", finding.code)
        .member("list", service::list_name(finding.list))
        .member("items", finding.items)
        .member("text", finding.text)
        .end_object();
  }
  json.end_array().member("notes", verification.notes);
}

}  // namespace mavloom::preflight
