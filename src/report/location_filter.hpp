#pragma once

#include <set>
#include <string>
#include <string_view>

#include "mavloom/analysis/report.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::reports {

/// A report shows this in place of a number or a value that it leaves out.
inline constexpr std::string_view left_out_mark = "[left out]";

/// Recognises the parts of a log that give away where the flight took place, or where a file was
/// kept.
class LocationFilter {
 public:
  /// Remembers a position of the log, so that nearby coordinates are recognised under any name.
  void add_position(double latitude, double longitude);

  /// Judges by the name alone, such as "Lng" or "ref_lat". `field` may be an element, such as
  /// "arguments[3]".
  static bool is_location_field(std::string_view type, std::string_view field);
  /// Judges by the unit too, so that a coordinate is recognised under any name.
  static bool is_location_field(const log::RecordType& type, const log::RecordField& field);

  /// One value that tells the location is enough, be it the default or an earlier one.
  bool is_location_parameter(const analysis::SessionParameter& parameter) const;

  /// Returns a vehicle's text without coordinates and without the folders of paths.
  std::string filtered_text(std::string_view text) const;

 private:
  bool is_location_value(std::string_view name, double value) const;
  bool is_known_coordinate(double degrees) const;
  bool is_coordinate(std::string_view number) const;
  std::string without_coordinates(std::string_view text) const;

  // The latitudes and longitudes that were added, without their signs, in coarse steps.
  std::set<int> known_steps_;
};

}  // namespace mavloom::reports
