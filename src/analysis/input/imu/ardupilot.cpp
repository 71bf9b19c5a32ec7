#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/input/firmware_settings.hpp"
#include "analysis/input/imu/runs.hpp"
#include "analysis/input/imu/sources.hpp"

// The meanings are those of BatchSampler.cpp, AP_InertialSensor_Backend.cpp and
// AP_InertialSensor_Logging.cpp.

namespace mavloom::analysis::imu {
namespace {

// These are the bits of INS_LOG_BAT_OPT, and then two of INS_RAW_LOG_OPT.
constexpr unsigned batch_at_sensor_rate = 1;
constexpr unsigned batch_after = 2;
constexpr unsigned batch_both = 4;
constexpr unsigned raw_after = 4;
constexpr unsigned raw_both = 8;

constexpr int max_numbered_imus = 3;

struct SensorNames {
  InertialSensor sensor;
  std::string_view raw_message;
  std::array<std::string_view, 3> axes;
  std::string_view rate_field;
  std::string_view cutoff;
};

// The order is that of ISBH.type.
constexpr SensorNames ardupilot_sensors[] = {
    {InertialSensor::accel, "ACC", {"AccX", "AccY", "AccZ"}, "AHz", "INS_ACCEL_FILTER"},
    {InertialSensor::gyro, "GYR", {"GyrX", "GyrY", "GyrZ"}, "GHz", "INS_GYRO_FILTER"}};

struct BatchHeader {
  std::uint64_t offset = 0;
  double number = 0;
  std::size_t type = 0;
  int instance = 0;
  double multiplier = 0;
  double begin_s = 0;
  double rate_hz = 0;
};

std::vector<BatchHeader> read_batch_headers(const SensorRows& all) {
  constexpr double max_wait_s = 60;
  constexpr double max_rate_hz = 1e5;
  constexpr double max_batch_instance = 15;
  std::vector<BatchHeader> headers;
  for (const Row& row : all.rows) {
    const auto field = [&](std::string_view name) {
      const log::CompactColumn* column = all.table->column(name);
      return column == nullptr ? unknown_value : (*column)[row.index];
    };
    const double type = field("type");
    const double instance = field("instance");
    const double rate_hz = field("smp_rate");
    if (!((type == 0 || type == 1) && instance >= 0 && instance <= max_batch_instance &&
          field("mul") > 0 && rate_hz > 0 && rate_hz < max_rate_hz))
      continue;
    const double waited_s = (field("TimeUS") - field("SampleUS")) / 1e6;
    headers.push_back({all.table->offsets[row.index], field("N"), static_cast<std::size_t>(type),
                       static_cast<int>(instance), field("mul"),
                       row.time - (waited_s >= 0 && waited_s < max_wait_s ? waited_s : 0),
                       rate_hz});
  }
  return headers;
}

class ArduPilotReader {
 public:
  ArduPilotReader(const SessionTables& session, std::vector<Stream>& streams)
      : session_(session), streams_(streams), imus_(numbered("IMU")) {}

  void read() {
    read_batches();
    for (const SensorNames& names : ardupilot_sensors) {
      read_raw(names);
      for (const SensorRows& rows : imus_) {
        add(read_timed_rows(rows, {names.axes},
                            {names.sensor, rows.instance, FilterStage::after, "",
                             FoldGuard::low_pass, session_.weakest_cutoff(names.cutoff)}));
      }
    }
  }

 private:
  // Older firmware has a message for each sensor: GYR1, GYR2, or IMU, IMU2.
  std::vector<SensorRows> numbered(std::string_view message) const {
    std::vector<SensorRows> all = session_.sensors(message);
    for (int instance = 0; instance < max_numbered_imus; ++instance) {
      for (SensorRows& rows : session_.sensors(fmt::format("{}{}", message, instance + 1))) {
        rows.instance = instance;
        all.push_back(std::move(rows));
      }
    }
    return all;
  }

  void add(std::optional<Stream> stream) {
    if (stream) streams_.push_back(std::move(*stream));
  }

  // The rate at which the autopilot filters a sensor's samples, or unknown.
  double filter_rate(const SensorNames& names, int instance) const {
    const auto found = std::ranges::find(imus_, instance, &SensorRows::instance);
    const double rate_hz = found == imus_.end() ? 0 : found->usual(names.rate_field);
    return rate_hz > 0 ? rate_hz : unknown_value;
  }

  // Where both stages are logged, the filtered samples' instance is raised by the number of IMUs.
  // This is 0 if the log does not give that number.
  int imu_count(const std::set<int>& logged) const {
    int count = 0;
    for (const SensorRows& rows : imus_) count = std::max(count, rows.instance + 1);
    if (count > 0) return count;
    for (const std::string_view id : {"INS_GYR_ID", "INS_GYR2_ID", "INS_GYR3_ID"})
      count += session_.parameter(id) > 0 ? 1 : 0;
    if (count > 0 || logged.empty() || logged.size() % 2 != 0) return count;
    return *std::next(logged.begin(), std::ssize(logged) / 2) - *logged.begin();
  }

  // The sampler never clears the two options of the stage, once they are set, until a reboot.
  std::optional<unsigned> batch_options(std::uint64_t offset) const {
    const std::map<std::uint64_t, double> values = session_.history("INS_LOG_BAT_OPT");
    // Firmware without this parameter logs only unfiltered samples.
    if (values.empty())
      return session_.has_parameter("INS_GYRO_FILTER") ? std::optional(0U) : std::nullopt;
    unsigned options = 0;
    for (const auto& [from, value] : values) {
      if (from <= offset) options = (options & ~batch_at_sensor_rate) | parameter_bits(value);
    }
    return options;
  }

  Origin batch_origin(const BatchHeader& header, int count) const {
    const SensorNames& names = ardupilot_sensors[header.type];
    Origin origin{names.sensor,        header.instance, FilterStage::unknown, "ISBD",
                  FoldGuard::complete, unknown_value,   header.rate_hz};
    const std::optional<unsigned> options = batch_options(header.offset);
    const bool is_raised = count > 0 && header.instance >= count;
    if (!options) return origin;
    if ((*options & (batch_after | batch_both)) == 0) {
      origin.stage = FilterStage::before;
      return origin;
    }
    if (is_raised) origin.instance -= count;
    if ((*options & batch_after) == 0 && count == 0) return origin;
    const bool asks_for_after = (*options & batch_after) != 0 || is_raised;
    // Samples at the sensor's own rate are never filtered, but not every sensor can give them.
    constexpr double min_oversampling = 1.5;
    if (!asks_for_after || header.rate_hz > min_oversampling * filter_rate(names, origin.instance))
      origin.stage = FilterStage::before;
    else if ((*options & batch_at_sensor_rate) == 0)
      origin.stage = FilterStage::after;
    return origin;
  }

  // A batch is a header and its numbered parts. A lost part splits it, and a lost header drops it.
  void read_batches() {
    const std::vector<SensorRows> header_rows = session_.sensors("ISBH");
    const std::vector<SensorRows> part_rows = session_.sensors("ISBD");
    if (header_rows.empty() || part_rows.empty()) return;
    const std::vector<BatchHeader> headers = read_batch_headers(header_rows.front());
    const log::CompactTable& table = *part_rows.front().table;
    const log::CompactColumn* numbers = table.column("N");
    const log::CompactColumn* places = table.column("seqno");
    const SampleArrays arrays(table);
    if (numbers == nullptr || places == nullptr) return;

    std::set<int> logged;
    for (const BatchHeader& header : headers) logged.insert(header.instance);
    const int count = imu_count(logged);
    auto part = part_rows.front().rows.begin();
    for (std::size_t i = 0; i < headers.size(); ++i) {
      const BatchHeader& header = headers[i];
      const std::uint64_t end = i + 1 < headers.size() ? headers[i + 1].offset : UINT64_MAX;
      Stream batch{batch_origin(header, count), {}};
      double next_place = unknown_value;
      for (; part != part_rows.front().rows.end() && table.offsets[part->index] < end; ++part) {
        const double place = (*places)[part->index];
        if ((*numbers)[part->index] != header.number || !std::isfinite(place)) continue;
        const double delay_s = place * static_cast<double>(arrays.size()) / header.rate_hz;
        if (place != next_place)
          batch.runs.push_back({header.begin_s + delay_s, header.rate_hz, {}, {}, &table});
        const bool is_sound =
            arrays.append(part->index, arrays.size(), 1 / header.multiplier, batch.runs.back());
        next_place = is_sound ? place + 1 : unknown_value;
      }
      if (header.rate_hz < min_rate_hz) batch.runs.clear();
      streams_.push_back(std::move(batch));
    }
  }

  Origin raw_origin(const SensorNames& names, const SensorRows& rows, int count) const {
    Origin origin{names.sensor, rows.instance, FilterStage::unknown, "", FoldGuard::complete};
    const double raw_options = session_.parameter("INS_RAW_LOG_OPT", rows.first_offset());
    if (names.sensor == InertialSensor::gyro && is_known(raw_options)) {
      const bool has_both = (parameter_bits(raw_options) & raw_both) != 0;
      if (has_both && count == 0) return origin;
      const bool is_after =
          has_both ? rows.instance >= count : (parameter_bits(raw_options) & raw_after) != 0;
      if (has_both && is_after) origin.instance -= count;
      origin.stage = is_after ? FilterStage::after : FilterStage::before;
      return origin;
    }
    // Otherwise the samples are those that the batch sampler would take at that moment.
    const std::optional<unsigned> options = batch_options(rows.first_offset());
    if (!options) return origin;
    if ((*options & (batch_after | batch_both)) == 0 || session_.parameter("INS_LOG_BAT_MASK") == 0)
      origin.stage = FilterStage::before;
    else if (*options == batch_after)
      origin.stage = FilterStage::after;
    return origin;
  }

  // The rows before and after each change of the options, which may change their meaning.
  std::vector<SensorRows> between_changes(const SensorRows& all) const {
    std::map<std::uint64_t, double> changes = session_.history("INS_RAW_LOG_OPT");
    changes.merge(session_.history("INS_LOG_BAT_OPT"));
    std::vector<SensorRows> parts;
    auto next = changes.begin();
    for (const Row& row : all.rows) {
      const std::uint64_t offset = all.table->offsets[row.index];
      if (parts.empty() || (next != changes.end() && next->first <= offset)) {
        parts.push_back({all.table, all.instance, {}});
        next = changes.upper_bound(offset);
      }
      parts.back().rows.push_back(row);
    }
    return parts;
  }

  void read_raw(const SensorNames& names) {
    const std::vector<SensorRows> sensors = numbered(names.raw_message);
    std::set<int> logged;
    for (const SensorRows& rows : sensors) logged.insert(rows.instance);
    const int count = imu_count(logged);
    for (const SensorRows& all : sensors) {
      for (const SensorRows& rows : between_changes(all)) {
        auto stream = read_timed_rows(rows, {names.axes, 1, "SampleUS", true},
                                      raw_origin(names, rows, count));
        if (stream && is_rate_limited(names, stream->origin))
          stream->origin.guard = FoldGuard::none;
        add(std::move(stream));
      }
    }
  }

  bool is_rate_limited(const SensorNames& names, const Origin& origin) const {
    const double made_hz = filter_rate(names, origin.instance);
    if (is_known(made_hz)) return is_thinned(origin.rate_hz, made_hz);
    return session_.parameter("LOG_FILE_RATEMAX") > 0 ||
           session_.parameter("LOG_BLK_RATEMAX") > 0 || session_.parameter("LOG_MAV_RATEMAX") > 0;
  }

  const SessionTables& session_;
  std::vector<Stream>& streams_;
  std::vector<SensorRows> imus_;
};

}  // namespace

void add_ardupilot_streams(const SessionTables& session, std::vector<Stream>& streams) {
  ArduPilotReader(session, streams).read();
}

}  // namespace mavloom::analysis::imu
