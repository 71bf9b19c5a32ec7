#include "preflight/plan/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "mavloom/service/command/command.hpp"

namespace mavloom::preflight {

void PlanFindings::add(Severity severity, std::string_view code, service::MissionType list,
                       std::string sentence) {
  findings_.push_back({severity == Severity::error, code, list, {}, std::move(sentence)});
}

void PlanFindings::add_item(Severity severity, std::string_view code, service::MissionType list,
                            std::size_t index, std::string_view predicate) {
  auto same = std::ranges::find_if(findings_, [&](const PlanFinding& each) {
    return each.code == code && each.list == list && !each.items.empty() &&
           each.is_error == (severity == Severity::error);
  });
  if (same == findings_.end()) {
    const std::string_view noun = list == service::MissionType::mission ? ""
                                  : list == service::MissionType::fence ? "fence "
                                                                        : "rally ";
    add(severity, code, list,
        fmt::format("{}item {} ({}) {}", noun, index + 1,
                    service::command_name(plan_->list(list)[index].command), predicate));
    same = findings_.end() - 1;
  }
  if (same->items.empty() || same->items.back() != index + 1) same->items.push_back(index + 1);
}

std::vector<PlanFinding> PlanFindings::take() && {
  constexpr std::size_t max_named_others = 8;
  for (PlanFinding& finding : findings_) {
    if (finding.items.size() < 2) continue;
    const auto others = std::span(finding.items).subspan(1);
    const auto named = others.first(std::min(others.size(), max_named_others));
    finding.text +=
        fmt::format("; likewise item{} {}", others.size() > 1 ? "s" : "", fmt::join(named, ", "));
    if (others.size() > named.size())
      finding.text += fmt::format(" and {} more", others.size() - named.size());
  }
  std::ranges::stable_partition(findings_, &PlanFinding::is_error);
  return std::move(findings_);
}

std::string distance_text(double metres) {
  return metres < 1000 ? fmt::format("{:.0f} m", metres) : fmt::format("{:.1f} km", metres / 1000);
}

}  // namespace mavloom::preflight
