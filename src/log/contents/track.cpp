#include <array>
#include <cmath>
#include <map>

#include "log/contents/quick_pass.hpp"
#include "mavloom/log/place.hpp"

namespace mavloom::log {
namespace {

struct PositionFields {
  std::string_view type;
  std::string_view latitude;
  std::string_view longitude;
  std::string_view altitude;
  std::string_view fix;  // Empty for an estimate.
};

// The better sources come first. PX4 has renamed its fields, and changed them from integers to
// reals.
constexpr std::array<PositionFields, 9> position_fields = {{
    {"GLOBAL_POSITION_INT", "lat", "lon", "alt", ""},
    {"GPS_RAW_INT", "lat", "lon", "alt", "fix_type"},
    {"POS", "Lat", "Lng", "Alt", ""},
    {"GPS", "Lat", "Lng", "Alt", "Status"},
    {"vehicle_global_position", "lat", "lon", "alt", ""},
    {"vehicle_gps_position", "latitude_deg", "longitude_deg", "altitude_msl_m", "fix_type"},
    {"vehicle_gps_position", "lat", "lon", "alt", "fix_type"},
    {"sensor_gps", "latitude_deg", "longitude_deg", "altitude_msl_m", "fix_type"},
    {"sensor_gps", "lat", "lon", "alt", "fix_type"},
}};

struct PositionReader {
  explicit PositionReader(const RecordType& type) {
    for (; rank < position_fields.size(); ++rank) {
      const PositionFields& names = position_fields[rank];
      if (names.type != type.name || type.field(names.latitude) == nullptr) continue;
      latitude = type.field(names.latitude);
      longitude = type.field(names.longitude);
      altitude = type.field(names.altitude);
      fix = type.field(names.fix);
      return;
    }
  }

  std::optional<TrackPoint> read(const Record& record) const {
    if (longitude == nullptr || record.is_doubtful || record.instance() != 0) return std::nullopt;
    if (fix != nullptr && record.integer(*fix) < 3) return std::nullopt;
    const auto in_units = [&](const RecordField& field, double per_unit) {
      const bool is_plain_integer = field.type == StoredType::int32 && field.divisor == 1;
      return record.number(field) / (is_plain_integer ? per_unit : 1);
    };
    TrackPoint point{place_of(record), in_units(*latitude, 1e7), in_units(*longitude, 1e7)};
    const bool is_on_earth = std::abs(point.latitude) <= 90 && std::abs(point.longitude) <= 180;
    if (!is_on_earth || (point.latitude == 0 && point.longitude == 0)) return std::nullopt;
    if (altitude != nullptr && std::abs(in_units(*altitude, 1e3)) < 1e6) {
      point.altitude = in_units(*altitude, 1e3);
    }
    point.utc_us = record.utc_us || !record.source ? record.utc_us : record.time_us;
    return point;
  }

  std::size_t rank = 0;
  const RecordField* latitude = nullptr;
  const RecordField* longitude = nullptr;
  const RecordField* altitude = nullptr;
  const RecordField* fix = nullptr;
};

}  // namespace

std::vector<TrackPoint> read_track(const Reader& reader) {
  struct Track {
    std::size_t rank = position_fields.size();
    std::vector<TrackPoint> points;
  };
  std::map<std::optional<wire::Address>, Track> tracks;
  std::vector<std::optional<PositionReader>> readers;
  for (const Record& record : quick_pass(reader)) {
    if (record.type->index >= readers.size()) readers.resize(record.type->index + 1);
    auto& positions = readers[record.type->index];
    if (!positions) positions.emplace(*record.type);
    const auto point = positions->read(record);
    if (!point) continue;
    Track& track = tracks[record.source];
    if (positions->rank < track.rank) track = {positions->rank};
    if (positions->rank == track.rank) track.points.push_back(*point);
  }
  std::vector<TrackPoint> all;
  for (const auto& [source, track] : tracks)
    all.insert(all.end(), track.points.begin(), track.points.end());
  return all;
}

}  // namespace mavloom::log
