#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"

// Metadata comes from a vehicle or a log, so any member may be missing or of another type.

namespace mavloom::autopilot {

/// Whether JSON text has more than 64 levels.
bool is_nested_too_deeply(std::string_view json);

/// The object that a file, packed or not, holds.
Result<nlohmann::json> parse_metadata_json(std::string_view file);

/// Null if there is no such member.
const nlohmann::json& json_member(const nlohmann::json& object, std::string_view name);

/// The members of a member. There are none unless it is an object.
const nlohmann::json::object_t& json_members(const nlohmann::json& object, std::string_view name);

/// The elements of a member. There are none unless it is an array.
const nlohmann::json::array_t& json_elements(const nlohmann::json& object, std::string_view name);

/// Empty unless the member is a string.
std::string json_text(const nlohmann::json& object, std::string_view name);

}  // namespace mavloom::autopilot
