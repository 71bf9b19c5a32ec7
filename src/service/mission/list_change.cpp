#include "service/mission/list_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mavloom/autopilot/mission_storage.hpp"

namespace mavloom::service {
namespace {

using autopilot::ItemDifference;

bool holds_list(const ListChange& change, const autopilot::MissionItems& items,
                const HeldList& held) {
  return std::ranges::none_of(compare_lists(change.traits, change.type(), items, held.items),
                              &ItemDifference::matters);
}

// Whether each item is one that we wrote, or one that was there before.
bool is_mixture(const ListChange& change, const autopilot::MissionItems& held) {
  const auto is_item_of = [&](const autopilot::MissionItems& list, std::size_t index,
                              const autopilot::MissionItem& item) {
    if (index >= list.size()) return false;
    const autopilot::MissionItem stored =
        item_as_reported(change.traits, change.type(), list[index]);
    return is_same_item(change.traits, change.type(), list[index], item) ||
           is_same_item(change.traits, change.type(), stored, item);
  };
  const bool has_home = change.traits.is_home(change.type(), 0);
  for (std::size_t i = has_home ? 1 : 0; i < held.size(); ++i) {
    const autopilot::MissionItem& item = held[i];
    if (item.command == msg::MavCmd{0} || is_item_of(change.items, i, item) ||
        is_item_of(change.altered, i, item) ||
        (change.old && is_item_of(change.old->items, i, item)))
      continue;
    // When its mission is empty, ArduPilot first stores the item that is sent for home as item 1.
    if (!(has_home && held.size() == 2 && is_item_of(change.items, 0, item))) return false;
  }
  return true;
}

// Without list ids, only the number of differences tells a vehicle's alterations from another
// station's list. The list counts as ours if at most half of its items differ in route.
bool is_mostly_the_same_route(const ListChange& change, const autopilot::MissionItems& held) {
  if (held.size() != change.items.size()) return false;
  std::set<std::size_t> moved;
  for (const ItemDifference& difference :
       compare_lists(change.traits, change.type(), change.items, held)) {
    if (difference.weight == ItemDifference::Weight::route) moved.insert(difference.index);
  }
  const std::size_t compared = held.size() - (change.traits.is_home(change.type(), 0) ? 1 : 0);
  return 2 * moved.size() <= compared;
}

// ArduPilot stores a mission that holds only home as two items, so such a list is cleared instead.
Result<WireItems> to_wire_without_lone_home(const ListChange& change,
                                            const autopilot::MissionItems& items) {
  if (items.size() == 1 && change.traits.is_home(change.type(), 0)) return WireItems();
  return to_wire(items, change.type());
}

}  // namespace

Result<ListChange> ListChange::prepare(const autopilot::MissionTraits& traits, MissionType type,
                                       autopilot::MissionItems items) {
  for (autopilot::MissionItem& item : items) item = item_to_send(traits, item);
  return to_wire(items, type).map([&](const WireItems& sent) {
    ListChange change{.traits = traits, .items = from_wire(sent)};
    change.report = {.type = type,
                     .item_count = sent.size(),
                     .differences = predict_differences(traits, type, change.items)};
    return change;
  });
}

bool ListChange::has_serious_differences() const {
  return std::ranges::any_of(report.differences, &ItemDifference::matters);
}

WireItems ListChange::new_wire_items() const {
  return to_wire_without_lone_home(*this, items).value();
}

Result<WireItems> ListChange::old_wire_items() const {
  if (!old) return fail(ErrorCode::not_found, "it had not been read");
  return to_wire_without_lone_home(*this, old->items);
}

Holding ListChange::classify(const HeldList& held, bool may_be_complete,
                             std::uint32_t ack_id) const {
  if (holds_list(*this, items, held)) return Holding::new_list;
  if (is_old(held)) return Holding::old_list;
  if (ack_id != 0 && held.id != 0)
    return ack_id == held.id ? Holding::altered_list : Holding::other_list;
  if (is_as_foreseen(held) || (!altered.empty() && held.items == altered))
    return Holding::altered_list;
  if (is_mixture(*this, held.items)) return Holding::mixture;
  const bool is_altered =
      may_be_complete && !held.met_upload && is_mostly_the_same_route(*this, held.items);
  return is_altered ? Holding::altered_list : Holding::other_list;
}

bool ListChange::is_old(const HeldList& held) const {
  if (!old || !holds_list(*this, old->items, held)) return false;
  // Comparisons ignore home, which may move by itself. But if the vehicle holds the home that we
  // sent, it has lost the old one.
  const bool has_our_home = traits.is_home(type(), 0) && !held.items.empty() && !items.empty() &&
                            !old->items.empty() && held.items[0] == items[0];
  return !has_our_home || old->items[0] == items[0];
}

bool ListChange::is_as_foreseen(const HeldList& held) const {
  autopilot::MissionItems stored = items;
  for (autopilot::MissionItem& item : stored) item = item_as_reported(traits, type(), item);
  return holds_list(*this, stored, held);
}

std::string ListChange::differences_in_words() const {
  const std::size_t max_named = has_serious_differences() ? max_differences_in_message : 3;
  autopilot::ItemDifferences named = report.differences;
  if (has_serious_differences())
    std::erase_if(named, [](const ItemDifference& each) { return !each.matters(); });
  std::string text;
  for (std::size_t i = 0; i < std::min(named.size(), max_named); ++i)
    text += (i == 0 ? "" : "; ") + named[i].text;
  if (named.size() > max_named) text += fmt::format("; and {} more", named.size() - max_named);
  return text;
}

std::string ListChange::holding_in_words() const {
  const std::string list = list_in_words(type());
  const char* was = type() == MissionType::rally ? "were" : "was";
  if (!is_touched) return fmt::format("the {} {} not touched", list, was);
  switch (report.holding) {
    case Holding::old_list:
      return was_put_back ? fmt::format("the old {} {} put back", list, was)
                          : fmt::format("the vehicle still holds the old {}", list);
    case Holding::new_list:
      return fmt::format("the vehicle holds the new {}", list);
    case Holding::altered_list:
      return fmt::format("the vehicle holds the new {}, with those differences", list);
    case Holding::mixture:
      return fmt::format("the vehicle holds only part of the {}: upload again before flying", list);
    case Holding::other_list:
      return fmt::format(
          "what the vehicle holds may be another station's {}, so it was left: download it before "
          "flying",
          list);
    case Holding::unknown:
      break;
  }
  return fmt::format("download the {} to see what the vehicle holds, before flying", list);
}

}  // namespace mavloom::service
