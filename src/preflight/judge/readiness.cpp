#include <fmt/format.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "preflight/judge/judges.hpp"

namespace mavloom::preflight {

ItemBuilder::ItemBuilder(Readiness& readiness, std::string id)
    : items_(&readiness.items), index_(items_->size()) {
  items_->push_back({std::move(id)});
}

void ItemBuilder::add(CheckState state, std::string_view finding, std::string remedy) {
  CheckItem& built = item();
  built.state = built.findings.empty() ? state : std::max(built.state, state);
  built.findings.push_back(base::printable(finding));
  if (!remedy.empty() && std::ranges::count(built.remedies, remedy) == 0)
    built.remedies.push_back(std::move(remedy));
}

void ItemBuilder::add_unread_settings(const Survey& survey) {
  add(CheckState::unknown,
      survey.settings ? "it has none of the parameters that are known to say"
                      : "its parameters could not be read: " + survey.settings.message,
      ask_again);
}

const CheckItem* Readiness::find(std::string_view id) const {
  const auto found = std::ranges::find(items, id, &CheckItem::id);
  return found == items.end() ? nullptr : &*found;
}

service::Completion Readiness::verdict() const {
  std::vector<std::string_view> failing;
  std::vector<std::string_view> unknown;
  for (const CheckItem& item : items) {
    if (item.stops_flight())
      (item.state == CheckState::fail ? failing : unknown).push_back(item.id);
  }
  if (!failing.empty()) {
    return service::failed(service::FailureKind::refused,
                           fmt::format("not ready to fly: {}", fmt::join(failing, ", ")));
  }
  if (!unknown.empty() || items.empty()) {
    return service::unconfirmed(
        service::FailureKind::no_answer,
        fmt::format("not known to be ready to fly: {}", fmt::join(unknown, ", ")));
  }
  return service::confirmed();
}

Readiness judge_readiness(const Survey& survey) {
  Readiness readiness{survey.status};
  for (const auto judge :
       {judge_health, judge_batteries, judge_failsafes, judge_plan, judge_link, judge_logging}) {
    judge(survey, readiness);
  }
  return readiness;
}

}  // namespace mavloom::preflight
