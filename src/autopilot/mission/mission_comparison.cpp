// An autopilot stores a mission item in small fields, so it seldom reports exactly what it was
// sent. Each parameter that differs is therefore weighed against the field that stores it
// (mission_fields.cpp). The difference is slight if the field's rounding explains it. It matters if
// the value did not fit the field, or if the field does not explain what is held.

#include "mavloom/autopilot/mission_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "autopilot/mission/mission_fields.hpp"
#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/command_params.hpp"
#include "mavloom/autopilot/command_preparation.hpp"
#include "mavloom/autopilot/mission_storage.hpp"

namespace mavloom::autopilot {
namespace {

using Weight = ItemDifference::Weight;

constexpr double float_precision = 3e-7;       // As a share of the value.
constexpr double half_float_precision = 1e-3;  // As a share of the value.
constexpr double position_step_deg = 1.5e-7;
constexpr double height_step_m = 0.011;
constexpr double heading_step_deg = 1e-3;

bool is_within_share(double a, double b, double share) {
  return std::abs(a - b) <= share * std::max(std::abs(a), std::abs(b));
}

bool is_zero_or_unset(double value) { return value == 0 || std::isnan(value); }

std::string short_command_name(msg::MavCmd command) {
  constexpr std::string_view prefix = "MAV_CMD_";
  const std::string_view name = name_of(command);
  return name.starts_with(prefix) ? std::string(name.substr(prefix.size()))
                                  : std::to_string(static_cast<unsigned>(command));
}

std::string frame_in_words(msg::MavFrame frame) {
  using enum msg::MavFrame;
  if (plain_frame(frame) == global) return "above sea level";
  if (plain_frame(frame) == global_relative_alt) return "above home";
  if (plain_frame(frame) == global_terrain_alt) return "above terrain";
  return fmt::format("in frame {}", static_cast<unsigned>(frame));
}

// Compares one item that was sent with the one that is held in its place.
class ItemComparison {
 public:
  ItemComparison(const MissionTraits& traits, MissionType type, const MissionItem& sent,
                 const MissionItem& held)
      : traits_(traits), type_(type), sent_(sent), held_(held) {}

  // Appends the item's differences to `found`. `verb` is "is" or "would be".
  void add_to(ItemDifferences& found, std::size_t index, std::string_view verb) const {
    const auto add = [&](Weight weight, std::string_view what, const std::string& held,
                         const std::string& sent) {
      found.push_back({index, weight,
                       fmt::format("item {} ({}): {} {} {}, not {}", index,
                                   short_command_name(sent_.command), what, verb, held, sent)});
    };
    if (held_.command != sent_.command &&
        held_.command != item_as_reported(traits_, type_, sent_).command) {
      return add(Weight::route, "the command", short_command_name(held_.command),
                 short_command_name(sent_.command));
    }
    if (frame_differs()) {
      add(Weight::route, "the height", frame_in_words(held_.frame), frame_in_words(sent_.frame));
    }
    for (std::size_t i = 0; i < sent_.params.size(); ++i) {
      if (const auto weight = weigh_param(i))
        add(*weight, param_name(i), value_text(i, held_.params[i]), value_text(i, sent_.params[i]));
    }
    if (type_ == MissionType::mission && held_.autocontinue != sent_.autocontinue) {
      // ArduPilot ignores autocontinue, and its tools write either value.
      add(traits_.family == Family::ardupilot ? Weight::slight : Weight::value, "autocontinue",
          held_.autocontinue ? "1" : "0", sent_.autocontinue ? "1" : "0");
    }
  }

 private:
  bool is_place(std::size_t i) const { return i >= 4 && has_position(sent_.command); }

  std::string param_name(std::size_t i) const {
    static constexpr const char* place_names[] = {"latitude", "longitude", "altitude"};
    if (!is_place(i) || !has_global_position(sent_)) return fmt::format("parameter {}", i + 1);
    return fmt::format("the {} (parameter {})", place_names[i - 4], i + 1);
  }

  static std::string value_text(std::size_t i, double value) {
    if (std::isnan(value)) return "unset";
    return i == 4 || i == 5 ? fmt::format("{:.10g}", value) : fmt::format("{:.7g}", value);
  }

  bool frame_differs() const {
    if (type_ == MissionType::fence || !has_position(sent_.command)) return false;
    const bool is_nowhere =
        std::all_of(sent_.params.begin() + 4, sent_.params.end(), is_zero_or_unset);
    return !is_nowhere && sent_.frame != msg::MavFrame::mission &&
           plain_frame(sent_.frame) != plain_frame(held_.frame);
  }

  bool is_same_place(std::size_t i, double sent, double held) const {
    if (i == 6) return std::abs(sent - held) < height_step_m + float_precision * std::abs(sent);
    // PX4 stores the position of an action in a float.
    if (sent_.frame == msg::MavFrame::mission) return is_within_share(sent, held, float_precision);
    return std::abs(sent - held) < position_step_deg;
  }

  // How much parameter `i` differs. It is empty if the sent and the held value mean the same.
  std::optional<Weight> weigh_param(std::size_t i) const {
    const double sent = sent_.params[i];
    const double held = held_.params[i];
    if (!uses_param(sent_.command, i) || (std::isnan(sent) && std::isnan(held))) return {};
    // An actuator is left alone by an unset value, and moved by any other.
    const bool is_actuator = sent_.command == msg::MavCmd::do_set_actuator && i < 6;
    if (!is_actuator && (std::isnan(sent) || (sent == 0 && std::isnan(held)))) return {};
    if (is_place(i) ? is_same_place(i, sent, held) : is_within_share(sent, held, float_precision))
      return {};
    // INAV rounds a position to a float three times, which moves it by up to a few metres.
    if (is_place(i) && traits_.may_lack_integer_items &&
        is_within_share(sent, held, float_precision))
      return Weight::slight;
    const Weight serious = is_place(i) ? Weight::route : Weight::value;
    const auto fields = fields_of(traits_, type_, sent_);
    return fields ? weigh_stored((*fields)[i], sent, held, serious) : serious;
  }

  static std::optional<Weight> weigh_stored(ItemField field, double sent, double held,
                                            Weight serious) {
    using enum ItemField;
    if (field == heading && std::abs(std::remainder(sent - held, 360)) < heading_step_deg)
      return {};
    if (!fits_in(field, sent)) return serious;
    // Older versions report 0 or NaN in these fields.
    const bool may_be_blank = field == none || field == side || field == mount_mode;
    const double share = field == half_float ? half_float_precision : float_precision;
    if (!is_within_share(stored_in(field, sent), held, share) &&
        !(may_be_blank && is_zero_or_unset(held)))
      return serious;
    if (sent == 0 || field == jump_count || field == mount_mode) return {};
    return Weight::slight;
  }

  const MissionTraits& traits_;
  MissionType type_;
  const MissionItem& sent_;
  const MissionItem& held_;
};

bool is_flown_to(const MissionItem& item) {
  return item.command < msg::MavCmd::nav_last && has_global_position(item) &&
         item.command != msg::MavCmd::nav_roi;
}

// ArduPilot's files leave a position at 0, 0 to say "where you are".
bool flies_to_zero_position(const MissionItem& item) {
  return is_flown_to(item) && item.params[4] == 0 && item.params[5] == 0;
}

// Home is not compared, since a mission is often uploaded far from where it is flown.
std::optional<std::string> first_far_leg(const MissionTraits& traits, const MissionItems& items) {
  std::optional<Coordinates> last;
  for (std::size_t i = traits.has_home_item ? 1 : 0; i < items.size(); ++i) {
    const Coordinates place{items[i].params[4], items[i].params[5]};
    if (!is_flown_to(items[i]) || place.is_zero() || std::isnan(place.latitude + place.longitude)) {
      continue;
    }
    const double leg = distance_between(last.value_or(place), place);
    if (leg > target_bounds::plane_distance) {
      return fmt::format(
          "item {} is {:.0f} km from the position before it; check its signs and digits", i,
          leg / 1000);
    }
    last = place;
  }
  return std::nullopt;
}

}  // namespace

ItemDifferences compare_lists(const MissionTraits& traits, MissionType type,
                              const MissionItems& sent, const MissionItems& held) {
  const std::size_t first = traits.is_home(type, 0) ? 1 : 0;
  const std::size_t shared = std::min(sent.size(), held.size());
  ItemDifferences found;
  if (std::max(sent.size(), first) != std::max(held.size(), first)) {
    found.push_back({shared, Weight::route,
                     fmt::format("there are {} items, not {}", held.size(), sent.size())});
  }
  for (std::size_t i = first; i < shared; ++i)
    ItemComparison(traits, type, sent[i], held[i]).add_to(found, i, "is");
  return found;
}

bool is_same_item(const MissionTraits& traits, MissionType type, const MissionItem& sent,
                  const MissionItem& held) {
  ItemDifferences found;
  ItemComparison(traits, type, sent, held).add_to(found, 0, "is");
  return std::ranges::none_of(found, &ItemDifference::matters);
}

ItemDifferences predict_differences(const MissionTraits& traits, MissionType type,
                                    const MissionItems& items) {
  ItemDifferences found;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const MissionItem& item = items[i];
    const auto add = [&](std::string_view what) {
      found.push_back({i, Weight::route,
                       fmt::format("item {} ({}) {}", i, short_command_name(item.command), what)});
    };
    if (traits.is_home(type, i)) {
      if (item.command != msg::MavCmd::nav_waypoint) add("would be lost, as item 0 is home");
      continue;
    }
    if (traits.family == Family::px4 && flies_to_zero_position(item))
      add("has no position, so PX4 would fly towards 0°N 0°E");
    const MissionItem stored = item_as_reported(traits, type, item);
    // An item in a frame that the autopilot lacks is refused, and not stored.
    if (answer_to_item(traits, type, item) == msg::MavMissionResult::accepted)
      ItemComparison(traits, type, item, stored).add_to(found, i, "would be");
  }
  return found;
}

std::vector<std::string> mission_cautions(const MissionTraits& traits, const MissionItems& items) {
  const auto moves_last_actuators = [](const MissionItem& item) {
    return item.command == msg::MavCmd::do_set_actuator &&
           (item.params[4] != 0 || item.params[5] != 0);
  };
  std::vector<std::string> cautions;
  if (const auto far_leg = first_far_leg(traits, items)) cautions.push_back(*far_leg);
  if (traits.family == Family::px4 && std::ranges::any_of(items, moves_last_actuators)) {
    cautions.emplace_back(
        "PX4 1.18 takes parameters 5 and 6 of a mission's DO_SET_ACTUATOR without their scale, so "
        "anything but 0 drives those two actuators to an end; try it on the ground");
  }
  return cautions;
}

}  // namespace mavloom::autopilot
