#include "analysis/flight/time_series.hpp"

namespace mavloom::analysis {

std::vector<Evidence> SignalSource::quote(const Point& point) const {
  std::vector<Evidence> evidence;
  // Several records can have one time, and the offset tells them apart.
  for (std::size_t row = count_before(records, point.time);
       row < records.size() && records.time(row) == point.time; ++row) {
    const Point record = records[row];
    if (record.offset != point.offset) continue;
    const std::string& type_name = type_names[static_cast<std::size_t>(record.value)];
    for (std::size_t i = 0; i < fields.size(); ++i) {
      evidence.push_back({origin.file, point.offset, point.length, type_name, origin.fields[i],
                          fields[i][row], std::nullopt, point.time});
    }
    break;
  }
  return evidence;
}

}  // namespace mavloom::analysis
