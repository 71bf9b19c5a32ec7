#pragma once

#include "mavloom/autopilot/mission_traits.hpp"

// What autopilots make of the items that they are sent.
namespace mavloom::autopilot {

/// The item in the form that this autopilot takes, with the same meaning. Stations differ in the
/// frame of an action, in how they say "unset", and in what they leave in empty parameters.
MissionItem item_to_send(const MissionTraits& traits, MissionItem item);

/// `accepted`, or the answer with which this autopilot refuses the item. Versions differ, so this
/// is for simulating one: a client asks the vehicle.
msg::MavMissionResult answer_to_item(const MissionTraits& traits, MissionType type,
                                     const MissionItem& item);

/// The item as this autopilot reports it after storing it.
MissionItem item_as_reported(const MissionTraits& traits, MissionType type, MissionItem item);

/// A downloaded item, with what this autopilot is known to misreport put right.
MissionItem item_as_meant(const MissionTraits& traits, MissionItem reported);

}  // namespace mavloom::autopilot
