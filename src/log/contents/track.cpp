#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "log/contents/quick_pass.hpp"
#include "log/time/epochs.hpp"
#include "log/tlog/heartbeat.hpp"
#include "mavloom/base/compact_integers.hpp"
#include "mavloom/log/columns.hpp"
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

// One sender's points, in a sixth of the memory of `TrackPoint`s. Call `finish` before `at`.
class CompactPoints {
 public:
  void add(const TrackPoint& point) {
    const auto time = [](std::optional<std::int64_t> us) {
      return static_cast<std::uint64_t>(us.value_or(no_time));
    };
    const auto bits = [](double real) { return std::bit_cast<std::uint64_t>(real); };
    const RecordPlace& place = point.place;
    const Words words = {place.range.offset,    place.range.length,
                         time(place.time_us),   place.epoch,
                         time(place.boot_us),   bits(point.latitude),
                         bits(point.longitude), bits(point.altitude.value_or(std::nan(""))),
                         time(point.utc_us)};
    for (std::size_t i = 0; i < words.size(); ++i) columns_[i].push_back(words[i]);
  }

  void finish() { std::ranges::for_each(columns_, &base::CompactIntegers::finish); }
  std::size_t size() const { return columns_.front().size(); }
  std::uint64_t offset(std::size_t index) const { return columns_.front()[index]; }

  TrackPoint at(std::size_t index, std::optional<wire::Address> source) const {
    const auto time = [](std::uint64_t word) {
      const auto us = static_cast<std::int64_t>(word);
      return us == no_time ? std::nullopt : std::optional(us);
    };
    const auto real = [](std::uint64_t word) { return std::bit_cast<double>(word); };
    Words words;
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = columns_[i][index];
    const auto [offset, length, stamp, epoch, boot, latitude, longitude, altitude, utc] = words;
    return {{{offset, length}, source, time(stamp), static_cast<std::uint32_t>(epoch), time(boot)},
            real(latitude),
            real(longitude),
            std::isnan(real(altitude)) ? std::nullopt : std::optional(real(altitude)),
            time(utc)};
  }

 private:
  static constexpr std::size_t words_in_point = 9;
  using Words = std::array<std::uint64_t, words_in_point>;

  std::array<base::CompactIntegers, words_in_point> columns_;
};

// One sender's positions, from the best of its sources.
class SenderTrack {
 public:
  void add(const TrackPoint& point, std::size_t rank, bool is_report) {
    // A flight may go on over a high-latency link, whose reports are then its only positions.
    if (is_report && !std::exchange(has_point_since_report_, false)) reports_.add(point);
    if (is_report || rank > rank_) return;
    if (std::exchange(rank_, rank) != rank) points_ = {};
    points_.add(point);
    has_point_since_report_ = true;
  }

  // Takes a record that sets the sender's UTC.
  void see_utc(const Record& record) {
    dates_.try_emplace(record.epoch, place_of(record), *record.utc_us);
  }

  // Gives the points and the reports in the order of the file.
  void finish(std::optional<wire::Address> source, const TrackVisitor& visit) {
    points_.finish();
    reports_.finish();
    for (std::size_t next = 0, report = 0; next < points_.size() || report < reports_.size();) {
      const bool is_report =
          next == points_.size() ||
          (report < reports_.size() && reports_.offset(report) < points_.offset(next));
      TrackPoint point = is_report ? reports_.at(report++, source) : points_.at(next++, source);
      if (!point.utc_us) point.utc_us = utc_of(point.place);
      visit(point);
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
  CompactPoints points_;
  CompactPoints reports_;
  bool has_point_since_report_ = false;
  std::map<std::uint32_t, std::pair<RecordPlace, std::int64_t>> dates_;  // By epoch.
};

}  // namespace

void visit_track(const Reader& reader, const TrackVisitor& visit) {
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
  for (auto& [source, track] : tracks) track.finish(source, visit);
}

std::vector<TrackPoint> read_track(const Reader& reader) {
  std::vector<TrackPoint> all;
  visit_track(reader, [&](const TrackPoint& point) { all.push_back(point); });
  return all;
}

}  // namespace mavloom::log
