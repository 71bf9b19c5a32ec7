#include "analysis/input/signals/signal_reader.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

// No sensor or counter gives more, in any unit. A larger number would swallow the others in a sum.
constexpr double max_reading = 1e13;

double if_plausible(double value) { return std::abs(value) <= max_reading ? value : unknown_value; }

double scale_in(const log::CompactTable& table, const std::string& field_name, double scale) {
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
  for (const log::CompactTable* table : records.tables())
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

std::optional<TimeSeries> SignalReader::read(const SignalMapping& mapping, int instance) {
  for (const FieldMapping& way : mapping.ways) {
    if (way.gives.value_or(instance) != instance ||
        !records_.content().tables.contains(way.message))
      continue;
    if (way.applies != nullptr && !way.applies(session_)) continue;
    RecordSet& records = records_of(way.message, way.gives ? way.reads : instance,
                                    mapping.thins_standbys && instance > 0);
    if (auto series = read_fields(records, way)) return series;
  }
  return std::nullopt;
}

RecordSet& SignalReader::records_of(std::string_view message, int instance, bool is_thinned) {
  constexpr double thinned_interval_s = 0.45;
  const std::tuple key(message, instance, is_thinned);
  if (const auto found = record_sets_.find(key); found != record_sets_.end()) return found->second;
  const InstanceRows chosen =
      sensors_.rows_of(message, instance, is_thinned ? thinned_interval_s : 0);
  return record_sets_.try_emplace(key, records_.content(), chosen.rows, chosen.sensor)
      .first->second;
}

void SignalReader::keep_only(const std::set<std::string_view>& messages) {
  std::erase_if(record_sets_,
                [&](const auto& set) { return !messages.contains(std::get<0>(set.first)); });
}

}  // namespace mavloom::analysis
