#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "log/contents/quick_pass.hpp"
#include "log/time/epochs.hpp"
#include "log/tlog/heartbeat.hpp"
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
constexpr std::array<PositionFields, 11> position_fields = {{
    {"GLOBAL_POSITION_INT", "lat", "lon", "alt", ""},
    {"GPS_RAW_INT", "lat", "lon", "alt", "fix_type"},
    {"POS", "Lat", "Lng", "Alt", ""},
    {"GPS", "Lat", "Lng", "Alt", "Status"},
    {"vehicle_global_position", "lat", "lon", "alt", ""},
    {"vehicle_gps_position", "latitude_deg", "longitude_deg", "altitude_msl_m", "fix_type"},
    {"vehicle_gps_position", "lat", "lon", "alt", "fix_type"},
    {"sensor_gps", "latitude_deg", "longitude_deg", "altitude_msl_m", "fix_type"},
    {"sensor_gps", "lat", "lon", "alt", "fix_type"},
    {"HIGH_LATENCY2", "latitude", "longitude", "altitude", ""},
    {"HIGH_LATENCY", "latitude", "longitude", "altitude_amsl", "gps_fix_type"},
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
    point.utc_us = record.utc_us;
    return point;
  }

  std::size_t rank = 0;
  const RecordField* latitude = nullptr;
  const RecordField* longitude = nullptr;
  const RecordField* altitude = nullptr;
  const RecordField* fix = nullptr;
};

// One sender's positions, from the best of its sources.
class SenderTrack {
 public:
  void add(const TrackPoint& point, std::size_t rank, bool is_report) {
    // A flight may go on over a high-latency link, whose reports are then its only positions.
    if (is_report && !std::exchange(has_point_since_report_, false)) reports_.push_back(point);
    if (is_report || rank > rank_) return;
    if (std::exchange(rank_, rank) != rank) points_.clear();
    points_.push_back(point);
    has_point_since_report_ = true;
  }

  // Takes a record that sets the sender's UTC.
  void see_utc(const Record& record) {
    dates_.try_emplace(record.epoch, place_of(record), *record.utc_us);
  }

  void append_to(std::vector<TrackPoint>& all) const {
    const auto first = std::ssize(all);
    const auto offset_of = [](const TrackPoint& point) { return point.place.range.offset; };
    std::ranges::merge(points_, reports_, std::back_inserter(all), {}, offset_of, offset_of);
    for (TrackPoint& point : std::span(all).subspan(first)) {
      if (!point.utc_us) point.utc_us = utc_of(point.place);
    }
  }

 private:
  // The vehicle's UTC is carried to points that lack it, since a recorder's clock may be unset.
  std::optional<std::int64_t> utc_of(const RecordPlace& place) const {
    if (const auto found = dates_.find(place.epoch); found != dates_.end()) {
      const auto& [dated, utc_us] = found->second;
      if (place.boot_us && dated.boot_us) return utc_us + (*place.boot_us - *dated.boot_us);
      if (place.time_us && dated.time_us) return utc_us + (*place.time_us - *dated.time_us);
    }
    return place.source && place.time_us >= min_unix_us ? place.time_us : std::nullopt;
  }

  std::size_t rank_ = position_fields.size();
  std::vector<TrackPoint> points_;
  std::vector<TrackPoint> reports_;
  bool has_point_since_report_ = false;
  std::map<std::uint32_t, std::pair<RecordPlace, std::int64_t>> dates_;  // By epoch.
};

}  // namespace

std::vector<TrackPoint> read_track(const Reader& reader) {
  std::map<std::optional<wire::Address>, SenderTrack> tracks;
  std::vector<std::optional<PositionReader>> readers;
  for (const Record& record : quick_pass(reader)) {
    if (record.type->index >= readers.size()) readers.resize(record.type->index + 1);
    auto& positions = readers[record.type->index];
    if (!positions) positions.emplace(*record.type);
    if (record.sets_utc != UtcSource::none) tracks[record.source].see_utc(record);
    if (const auto point = positions->read(record))
      tracks[record.source].add(*point, positions->rank, is_high_latency_report(record.type->name));
  }
  std::vector<TrackPoint> all;
  for (const auto& [source, track] : tracks) track.append_to(all);
  return all;
}

}  // namespace mavloom::log
