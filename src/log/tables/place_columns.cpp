#include "log/tables/place_columns.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "log/tables/value_columns.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {
namespace {

void keep_names_apart(TypeTable& table) {
  for (ValueColumn& place : table.places) {
    const auto clashes = [&](const ValueColumn& field) {
      return field.name.size() == place.name.size() &&
             base::equal_ignoring_case(field.name, place.name);
    };
    while (std::ranges::any_of(table.fields, clashes)) place.name.insert(0, "record_");
  }
}

}  // namespace

void PlaceColumns::reserve_basics(std::size_t rows) {
  times_us_.reserve(rows);
  epochs_.reserve(rows);
  offsets_.reserve(rows);
  lengths_.reserve(rows);
}

void PlaceColumns::add_session_times(const Record& record, SessionStamp stamp) {
  boots_us_.push_back(record.boot_us.value_or(no_time));
  utcs_us_.push_back(record.utc_us.value_or(no_time));
  sessions_.push_back(static_cast<std::uint32_t>(stamp.session));
  session_times_s_.push_back(stamp.seconds);
}

void PlaceColumns::finish(TypeTable& table, const Table* basics, Format format) {
  using enum StoredType;
  std::vector<ValueColumn>& places = table.places;
  const auto add = [&](const char* name, StoredType type, auto& values, const char* unit = "") {
    places.push_back(column_of(name, type, std::move(values), unit));
  };
  // Offsets are signed, because NumPy 1 makes a float of an unsigned one plus an integer.
  if (basics != nullptr) {
    const auto share = [&](const char* name, StoredType type, const void* data) -> ValueColumn {
      return {.name = name, .type = type, .data = data, .memory = basics->memory};
    };
    places = {share("time_us", int64, basics->times_us.data()),
              share("epoch", uint32, basics->epochs.data()),
              share("offset", int64, basics->offsets.data()),
              share("length", uint32, basics->lengths.data())};
  } else {
    add("time_us", int64, times_us_);
    add("epoch", uint32, epochs_);
    add("offset", int64, offsets_);
    add("length", uint32, lengths_);
  }
  places.front().unit = "us";
  mark_missing_times(places.front(), table.rows);
  if (is_telemetry(format)) {
    add("source_system", uint32, systems_);
    add("source_component", uint8, components_);
  }
  if (!sessions_.empty()) {
    add("boot_us", int64, boots_us_, "us");
    mark_missing_times(places.back(), table.rows);
    add("utc_us", int64, utcs_us_, "us");
    mark_missing_times(places.back(), table.rows);
    add("session", uint32, sessions_);
    add("session_time_s", float64, session_times_s_, "s");
  }
  table.doubtful_offsets = std::move(doubtful_offsets_);
  keep_names_apart(table);
}

TypeTable track_table(std::span<const TrackPoint> points, Format format) {
  using enum StoredType;
  PlaceColumns places;
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  std::vector<double> altitudes;
  std::vector<std::int64_t> utcs_us;
  std::vector<std::size_t> without_altitude;
  for (const TrackPoint& point : points) {
    if (!point.altitude) without_altitude.push_back(places.rows());
    places.add_basics(point.place.range, point.place.time_us, point.place.epoch);
    places.add_source(point.place.source.value_or(wire::Address()));
    latitudes.push_back(point.latitude);
    longitudes.push_back(point.longitude);
    altitudes.push_back(point.altitude.value_or(std::numeric_limits<double>::quiet_NaN()));
    utcs_us.push_back(point.utc_us.value_or(no_time));
  }
  TypeTable table{.name = "track", .rows = points.size()};
  table.fields = {column_of("latitude_deg", float64, std::move(latitudes), "deg"),
                  column_of("longitude_deg", float64, std::move(longitudes), "deg"),
                  column_of("altitude_m", float64, std::move(altitudes), "m")};
  mark_missing(table.fields.back(), table.rows, without_altitude);
  table.fields.push_back(column_of("utc_us", int64, std::move(utcs_us), "us"));
  mark_missing_times(table.fields.back(), table.rows);
  places.finish(table, nullptr, format);
  return table;
}

}  // namespace mavloom::log
