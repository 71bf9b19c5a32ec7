#include "analysis/input/imu/session_tables.hpp"

#include <algorithm>

namespace mavloom::analysis::imu {
namespace {

constexpr double max_instance = 255;

// A log without units does not mark the field that tells its sensors apart.
const log::CompactColumn* instance_column(const log::CompactTable& table) {
  const log::CompactColumn* column = table.column("I");
  return column != nullptr ? column : table.column("Instance");
}

}  // namespace

double median(std::vector<double> values) {
  if (values.empty()) return unknown_value;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double SensorRows::usual(std::string_view field) const {
  constexpr std::size_t enough_rows = 1000;
  const log::CompactColumn* column = table->column(field);
  if (column == nullptr) return unknown_value;
  std::vector<double> values;
  for (std::size_t i = 0; i < rows.size(); i += 1 + rows.size() / enough_rows) {
    if (const double value = (*column)[rows[i].index]; is_known(value)) values.push_back(value);
  }
  return median(std::move(values));
}

std::vector<SensorRows> SessionTables::sensors(std::string_view message) const {
  std::vector<SensorRows> all;
  for (const log::CompactTable& table : tables_) {
    if (table.type->base_name() != message || table.source != boot_.source) continue;
    const log::CompactColumn* numbers = instance_column(table);
    std::map<int, std::vector<Row>> by_instance;
    log::RowTimes times(boot_, table);
    for (std::size_t row = times.first_row(); row < times.end_row(); ++row) {
      const log::RecordTime time = times.at(row);
      const double instance =
          numbers != nullptr ? (*numbers)[row] : static_cast<double>(table.instance);
      if (time.basis == log::RecordTime::Basis::stamp && instance >= 0 && instance <= max_instance)
        by_instance[static_cast<int>(instance)].push_back(
            {static_cast<std::uint32_t>(row), time.seconds});
    }
    for (auto& [instance, rows] : by_instance) all.push_back({&table, instance, std::move(rows)});
  }
  std::ranges::stable_sort(all, {}, &SensorRows::instance);
  return all;
}

std::map<std::uint64_t, double> SessionTables::history(std::string_view name) const {
  std::map<std::uint64_t, double> values;
  const auto found = std::ranges::find(session_.parameters, name, &SessionParameter::name);
  if (found == session_.parameters.end()) return values;
  values[0] = found->history.empty() ? found->value : found->history.front().value;
  for (std::size_t i = 1; i < found->history.size(); ++i) {
    if (found->history[i].file == file_) values[found->history[i].offset] = found->history[i].value;
  }
  return values;
}

double SessionTables::parameter(std::string_view name, std::uint64_t offset) const {
  const std::map<std::uint64_t, double> values = history(name);
  return values.empty() ? unknown_value : std::prev(values.upper_bound(offset))->second;
}

double SessionTables::weakest_cutoff(std::string_view name) const {
  double weakest = unknown_value;
  for (const auto& [offset, cutoff] : history(name))
    weakest = std::fmax(weakest, cutoff > 0 ? cutoff : forever);
  return weakest;
}

}  // namespace mavloom::analysis::imu
