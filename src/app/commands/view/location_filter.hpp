#pragma once

#include <set>
#include <string>
#include <string_view>

#include "mavloom/analysis/report.hpp"

namespace mavloom::app::view {

/// Stands where a report leaves out a number or a value.
inline constexpr std::string_view left_out_mark = "[left out]";

/// Tells what in a log gives away where the flight took place, or where a file was kept.
class LocationFilter {
 public:
  /// A position of the log, so that its numbers are known under any name.
  void add_position(double latitude, double longitude);

  /// By its name, such as "Lng" or "ref_lat". `field` may be an element, such as "arguments[3]".
  static bool is_location_field(std::string_view type, std::string_view field);

  bool is_location_parameter(const analysis::Parameter& parameter) const;

  /// A vehicle's text, without coordinates and without the folders of paths.
  std::string filtered_text(std::string_view text) const;

 private:
  bool is_known_coordinate(double degrees) const;
  bool is_coordinate(std::string_view number) const;
  std::string without_coordinates(std::string_view text) const;

  std::set<int> known_steps_;  // Latitudes and longitudes alike, without their signs.
};

}  // namespace mavloom::app::view
