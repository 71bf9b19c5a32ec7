#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mavloom/autopilot/mission_traits.hpp"

namespace mavloom::autopilot {

struct ItemDifference {
  enum class Weight : std::uint8_t {
    slight,  ///< A fraction of the autopilot's unit, or a parameter that it has no use for.
    value,   ///< The vehicle would do the same thing in the same place, but not as was asked.
    route,   ///< Another command, place or height, or another number of items.
  };

  std::size_t index = 0;
  Weight weight = Weight::route;
  std::string text;  ///< Such as "item 2 (NAV_LOITER_TIME): parameter 1 is 4464, not 70000".

  bool matters() const { return weight != Weight::slight; }
};

using ItemDifferences = std::vector<ItemDifference>;

/// How the list that a vehicle holds differs from the one that it was sent. Changes that keep the
/// meaning are not reported: the home item, a frame's equivalent number, unset against 0, a default
/// in place of an unset value, a centimetre of height, a float's last digit, and unused parameters.
ItemDifferences compare_lists(const MissionTraits& traits, MissionType type,
                              const MissionItems& sent, const MissionItems& held);

/// Whether `held` is `sent` in all that matters.
bool is_same_item(const MissionTraits& traits, MissionType type, const MissionItem& sent,
                  const MissionItem& held);

/// Before an upload, what this autopilot is known to store wrongly, or to fly differently from what
/// was meant.
ItemDifferences predict_differences(const MissionTraits& traits, MissionType type,
                                    const MissionItems& items);

/// Warnings about items that are stored correctly: a very long leg, or a known fault of some
/// versions of this autopilot.
std::vector<std::string> mission_cautions(const MissionTraits& traits, const MissionItems& items);

}  // namespace mavloom::autopilot
