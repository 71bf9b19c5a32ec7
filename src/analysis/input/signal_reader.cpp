#include "analysis/input/signal_reader.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

// No sensor or counter gives more, in any unit. A larger number would swallow the others in a sum.
constexpr double max_reading = 1e13;

double if_plausible(double value) { return std::abs(value) <= max_reading ? value : unknown_value; }

double scale_in(const log::Table& table, const std::string& field_name, double scale) {
  constexpr double hundredth = 0.01;
  if (scale != hundredths_if_integer) return scale;
  const log::RecordField& field = *table.column(field_name)->element.field;
  return field.type < log::StoredType::float16 && field.divisor == 1 ? hundredth : 1;
}

std::optional<TimeSeries> read_fields(RecordSet& records, const FieldMapping& way) {
  std::vector<std::string> names;
  for (const std::string_view name : base::split(way.fields, ' ')) names.emplace_back(name);
  const std::shared_ptr<const SignalSource> source = records.source_for(names);
  if (source == nullptr) return std::nullopt;

  std::vector<double> scales;
  for (const log::Table* table : records.tables())
    scales.push_back(scale_in(*table, names.front(), way.scale));
  const std::span<const PackedColumn> fields = source->fields;
  FieldValues values{};
  const auto combined = [&](std::size_t record) {
    for (std::size_t i = 0; i < fields.size(); ++i) values.at(i) = fields[i][record];
    return if_plausible(way.combine(values) * scales[records.table_of(record)]);
  };
  // Most signals are one field as it was logged, which is quicker to read by itself.
  const bool is_plain = way.combine == first_field && scales.size() == 1;
  const auto plain = [&](std::size_t record) {
    return if_plausible(fields.front()[record] * scales.front());
  };
  TimeSeries series = is_plain ? make_series(source, scales.front(), plain)
                               : make_series(source, scales.front(), combined);
  if (!first_where(series.points, is_known)) return std::nullopt;
  return series;
}

}  // namespace

std::optional<TimeSeries> SignalReader::read(const SignalMapping& mapping) {
  for (const FieldMapping& way : mapping.ways) {
    if (way.only_for && way.only_for != family_) continue;
    if (auto series = read_fields(records_of(way.message, mapping.instance), way)) return series;
  }
  return std::nullopt;
}

RecordSet& SignalReader::records_of(std::string_view message, InstanceChoice instance) {
  const std::pair key(message, instance);
  if (const auto found = record_sets_.find(key); found != record_sets_.end()) return found->second;
  return record_sets_.try_emplace(key, records_.content(), message, choose_rows(message, instance))
      .first->second;
}

void SignalReader::keep_only(const std::set<std::string_view>& messages) {
  std::erase_if(record_sets_, [&](const auto& set) { return !messages.contains(set.first.first); });
}

std::vector<TimedRow> SignalReader::choose_rows(std::string_view message,
                                                InstanceChoice instance) const {
  const std::vector<const log::Table*> tables = records_.tables(message);
  if (tables.empty()) return {};
  const log::Table& first = *tables.front();
  // A standby estimator or a second GPS may be bad without any effect on the flight.
  if (instance == InstanceChoice::in_use) {
    if (auto used = rows_in_use(message, first); !used.empty()) return used;
  }
  std::vector<TimedRow> rows = records_.rows(first);
  if (first.type->instance_field != nullptr) return rows;
  for (const std::string_view name : instance_fields) {
    const log::Column* column = first.column(name);
    if (column != nullptr)
      std::erase_if(rows, [&](const TimedRow& row) { return (*column)[row.index] != 0; });
  }
  return rows;
}

// PX4 logs its choice of estimator in a topic of its own. ArduPilot names the primary estimator in
// each record (PI, beside the record's own core C), and marks the GPS in use (U). Empty if the log
// does none of this.
std::vector<TimedRow> SignalReader::rows_in_use(std::string_view message,
                                                const log::Table& first) const {
  std::vector<Point> choices;
  if (message == "estimator_status") {
    RowField chosen("primary_instance");
    for (const TimedRow& row : records_.rows("estimator_selector_status"))
      choices.push_back(row.point(chosen.of(row)));
  }
  const bool names_primary = first.column("PI") != nullptr;
  if (choices.empty() && !names_primary && first.column("U") == nullptr) return {};
  std::vector<TimedRow> rows = records_.rows(message);
  std::size_t choice = 0;
  RowField primary("PI");
  RowField core("C");
  RowField is_used("U");
  std::erase_if(rows, [&](const TimedRow& row) {
    if (choices.empty())
      return names_primary ? primary.of(row) != std::fmax(core.of(row), 0) : is_used.of(row) == 0;
    while (choice + 1 < choices.size() && choices[choice + 1].time <= row.time) ++choice;
    return choices[choice].value != static_cast<double>(row.table->instance);
  });
  return rows;
}

}  // namespace mavloom::analysis
