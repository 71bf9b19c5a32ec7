#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/input/imu/samples.hpp"

namespace mavloom::analysis::imu {

struct Row {
  std::uint32_t index = 0;
  double time = 0;
};

/// The rows of one sensor in one table. There is at least one.
struct SensorRows {
  const log::CompactTable* table = nullptr;
  int instance = 0;
  std::vector<Row> rows;

  /// The median of a field, or unknown if there is no such field.
  double usual(std::string_view field) const;
  std::uint64_t first_offset() const { return table->offsets[rows.front().index]; }
};

/// The part of one file's tables that belongs to a session. Every argument must outlive it.
class SessionTables {
 public:
  SessionTables(std::span<const log::CompactTable> tables, std::size_t file,
                const log::BootSession& boot, const SessionReport& session)
      : tables_(tables), file_(file), boot_(boot), session_(session) {}

  /// The rows with a sound time, for each sensor, lowest instance first.
  std::vector<SensorRows> sensors(std::string_view message) const;

  /// Every value that a parameter had in the session, with the offset from which it held.
  std::map<std::uint64_t, double> history(std::string_view name) const;
  /// The value at a place in the file, or unknown.
  double parameter(std::string_view name, std::uint64_t offset = 0) const;
  bool has_parameter(std::string_view name) const { return is_known(parameter(name)); }
  /// The highest cutoff that a low-pass filter had. It is infinite if the filter was ever off.
  double weakest_cutoff(std::string_view name) const;

 private:
  std::span<const log::CompactTable> tables_;
  std::size_t file_;
  const log::BootSession& boot_;
  const SessionReport& session_;
};

/// It is unknown if there are no values. They must all be known.
double median(std::vector<double> values);

}  // namespace mavloom::analysis::imu
