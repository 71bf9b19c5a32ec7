#pragma once

#include <set>
#include <string>
#include <string_view>

#include "mavloom/dialect/enum.hpp"

// C++ names for the XML's names, which hold only letters, digits and underscores.
namespace mavloom::generator {

/// GPS_RAW_INT gives GpsRawInt.
std::string type_identifier(std::string_view name);

/// zoomLevel gives zoom_level.
std::string field_identifier(std::string_view name);

/// MAV_TYPE_QUADROTOR gives quadrotor. GPS_FIX_TYPE_3D_FIX keeps a word, to give type_3d_fix.
std::string entry_identifier(const dialect::EnumEntry& entry);

/// Whether `name` is identifiers joined by "::", none of them a keyword.
bool is_namespace_name(std::string_view name);

/// Hands out names that differ from each other, from keywords and from common macros.
class Scope {
 public:
  Scope(std::initializer_list<std::string> taken = {}) : taken_(taken) {}

  /// `wanted` if it is free, else "wanted_", "wanted_2", "wanted_3" and so on.
  std::string claim(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

}  // namespace mavloom::generator
