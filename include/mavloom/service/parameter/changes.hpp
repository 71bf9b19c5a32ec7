#pragma once

#include <span>
#include <string>
#include <vector>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/service/parameter/file.hpp"
#include "mavloom/service/parameter/value.hpp"

namespace mavloom::service {

struct SkippedParameter {
  std::string name;    ///< As it was given.
  std::string reason;  ///< Worded for a person.
};

/// Removes from `wanted` what the autopilot keeps for itself, such as a sensor's zero or the length
/// of the fence. Returns those of them that the vehicle, whose list is `held`, does not have
/// already. Each reason continues "it", as "is measured at each boot" does.
std::vector<SkippedParameter> remove_kept_parameters(autopilot::Family family,
                                                     std::vector<Parameter>& wanted,
                                                     std::span<const Parameter> held);

struct ParameterChange {
  std::string name;  ///< As the vehicle spells it.
  ParameterValue from;
  ParameterValue to;  ///< It has the vehicle's type.
};

/// Each list is in the order of what was wanted. A value that is already set is in none.
struct ParameterChanges {
  std::vector<ParameterChange> changes;
  std::vector<SkippedParameter> unfit;  ///< The vehicle's type cannot hold the value.
  std::vector<Parameter> unknown;       ///< The vehicle has no such name.
};

/// What must be written to give the `wanted` values to a vehicle whose list is `held`.
ParameterChanges find_changes(autopilot::Family family, std::span<const Parameter> wanted,
                              std::span<const Parameter> held);

/// The `wanted` values that a vehicle whose list is `held` does not have, sorted by name. Each is
/// on the left, and the vehicle's on the right. What is only in `held` is left out.
std::vector<ParameterDifference> compare_with_held(autopilot::Family family,
                                                   std::span<const Parameter> wanted,
                                                   std::span<const Parameter> held);

/// Writes a value as a JSON number, or as a string if it is text, or as null.
void write_json(base::JsonWriter& json, const std::optional<ParameterValue>& value);

/// Writes the member `differences` into an open object.
void write_differences(base::JsonWriter& json, std::span<const ParameterDifference> differences);

/// The result of `compare` as one line of JSON, without a line break.
std::string to_json(std::span<const ParameterDifference> differences);

}  // namespace mavloom::service
