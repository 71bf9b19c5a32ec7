#include "log/dataflash/catalogue.hpp"

#include <fmt/core.h>

#include <cmath>

#include "log/bytes.hpp"
#include "log/contents/named_fields.hpp"
#include "log/dataflash/cells.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log::dataflash {
namespace {

constexpr std::size_t max_name_size = 32;
constexpr std::size_t max_format_size = 255;
constexpr std::size_t max_labels_size = 2048;

const RecordField* integer_field(const Layout& layout, std::string_view name) {
  const RecordField* field = layout.field(name);
  const bool is_integer = field != nullptr && !field->is_array && field->divisor == 1 &&
                          field->type >= StoredType::uint32 && field->type <= StoredType::int64;
  return is_integer ? field : nullptr;
}

// In an old GPS record, TimeMS is the time of week and T the time since boot.
void choose_time_field(Layout& layout) {
  layout.set_time_field(integer_field(layout, layout.name == "TIME" ? "StartTime" : "TimeUS"));
  if (layout.time_field != nullptr) return;
  layout.microseconds_per_tick = 1000;
  layout.set_time_field(integer_field(layout, layout.field("Week") != nullptr ? "T" : "TimeMS"));
  if (layout.time_field == nullptr && layout.name == "GPS") {
    layout.set_time_field(integer_field(layout, "Time"));
  }
}

bool is_photo_record(std::string_view name) { return name == "CAM" || name == "TRIG"; }

bool tells_utc(std::string_view name) {
  return name == "GPS" || name == "GPS2" || name == "RTC" || is_photo_record(name);
}

// The fields have had several names. It returns 0 if they hold no time.
std::int64_t gps_time_in(const Record& record) {
  constexpr std::pair<std::string_view, std::string_view> names[] = {
      {"GWk", "GMS"}, {"Week", "TimeMS"}, {"GPSWeek", "GPSTime"}};
  for (const auto& [week_name, time_name] : names) {
    if (record.type->field(week_name) == nullptr) continue;
    const std::int64_t week = integer_named(record, week_name);
    const std::int64_t milliseconds = integer_named(record, time_name);
    if (week <= 0 || week > 0xFFFF || milliseconds < 0 || milliseconds > 604'800'000) return 0;
    return utc_from_gps(week + weeks_lost_by_receiver(utc_from_gps(week, milliseconds)),
                        milliseconds);
  }
  return integer_named(record, "GPSTime", 0);  // An old PX4 wrote UTC there.
}

void learn_date(Record& record, OnboardStamps& clock, const FormatParser& parser) {
  if (!clock.wants_utc) return;
  const std::string& name = record.type->name;
  if (name == "RTC") {
    const std::int64_t utc_us = integer_named(record, "Epoch", integer_named(record, "new_utc"));
    return clock.learn_utc(record, utc_us, UtcRank::clock, parser);
  }
  if (is_photo_record(name))
    return clock.learn_utc(record, gps_time_in(record), UtcRank::clock, parser);
  const std::int64_t fix =
      integer_named(record, record.type->field("Fix") != nullptr ? "Fix" : "Status");
  if (const auto rank = rank_of_fix(fix, name == "GPS2" || integer_named(record, "I") > 0))
    clock.learn_utc(record, gps_time_in(record), *rank, parser);
}

}  // namespace

Layout* Catalogue::layout_for(const Definition& definition) {
  if (!is_type_name(definition.name) || definition.name.size() > max_name_size ||
      definition.format.size() > max_format_size || definition.labels.size() > max_labels_size ||
      definition.length < header_size) {
    return nullptr;
  }
  std::string key = fmt::format("{} {} {} {}", definition.name, definition.length,
                                definition.format, definition.labels);
  if (Layout* known = store_.find(key)) return known;
  Layout* layout =
      store_.reserve_fields(definition.format.size()) ? store_.add(std::move(key)) : nullptr;
  if (layout == nullptr) return nullptr;

  layout->name = definition.name;
  layout->encoding = encoding_;
  layout->size = layout->min_size = definition.length - header_size;
  add_fields(*layout, definition);
  choose_time_field(*layout);
  layout->needs_inspection = tells_utc(layout->name);
  for (const std::string_view name : {"FMT", "FMTU", "UNIT", "MULT"}) {
    layout->needs_inspection = layout->needs_inspection || layout->name == name;
  }
  return layout;
}

// A binary type keeps the fields before the first that is unknown, or lies past its length.
void Catalogue::add_fields(Layout& layout, const Definition& definition) const {
  const bool is_binary = encoding_ == RecordType::Encoding::binary;
  const auto labels = base::split(definition.labels, ',');
  layout.fields.reserve(definition.format.size());
  std::size_t offset = 0;
  for (std::size_t i = 0; i < definition.format.size(); ++i) {
    auto field = field_for(definition.format[i]);
    if (is_binary && (!field || offset + field->size() > layout.size)) break;
    if (!field) field = RecordField{.type = StoredType::float64};
    if (i < labels.size()) field->name = base::trim(labels[i]);
    while (field->name.empty() || layout.field(field->name) != nullptr) {
      field->name += fmt::format("{}{}", field->name.empty() ? "Field" : "_", i + 1);
    }
    if (is_binary && layout.name == "FILE" && field->name == "Data") {
      field->type = StoredType::uint8;
      field->is_array = true;
    }
    field->offset = static_cast<std::uint32_t>(is_binary ? offset : i);
    offset += field->size();
    layout.fields.push_back(std::move(*field));
  }
}

void Catalogue::apply_units(Layout& layout, const UnitIds& ids) const {
  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    RecordField& field = layout.fields[i];
    const char unit = i < ids.units.size() ? ids.units[i] : '?';
    if (unit == '#') {
      layout.set_instance_field(&field);
    } else if (const auto found = units_.find(unit); found != units_.end() && unit != '?') {
      field.unit = found->second;
    }
    // A format character that scales, such as `c`, has already applied the multiplier.
    if (i >= ids.multipliers.size() || field.divisor != 1) continue;
    const char id = ids.multipliers[i];
    if (const auto found = multipliers_.find(id); found != multipliers_.end()) {
      field.multiplier = found->second;
    }
    // A log stores a multiplier rounded to a float, so the exact one is looked up.
    for (const Multiplier& usual : multipliers) {
      if (usual.id != id) continue;
      const bool agrees = std::abs(field.multiplier / usual.factor - 1) < 1e-6;
      if (agrees || !multipliers_.contains(id)) field.multiplier = usual.factor;
    }
  }
}

void Catalogue::learn(Record& record, const std::array<Layout*, 256>& by_id, OnboardStamps& clock,
                      const FormatParser& parser) {
  const std::string& name = record.type->name;
  if (tells_utc(name)) return learn_date(record, clock, parser);
  if (name == "FMTU") {
    Layout* layout = by_id[static_cast<std::uint8_t>(integer_named(record, "FmtType"))];
    if (layout == nullptr || ids_.contains(layout)) return;
    const auto ids = [&](std::string_view field) {
      return std::string(text_named(record, field).substr(0, max_format_size));
    };
    apply_units(*layout, ids_[layout] = {ids("UnitIds"), ids("MultIds")});
    return;
  }
  const auto id = static_cast<char>(integer_named(record, "Id"));
  const bool is_unit = name == "UNIT";
  bool is_new = false;
  if (is_unit) {
    is_new = units_.try_emplace(id, text_named(record, "Label").substr(0, 64)).second;
  } else if (const auto factor = record.value("Mult"); factor && std::isnormal(factor->number())) {
    is_new = multipliers_.try_emplace(id, factor->number()).second;
  }
  if (!is_new) return;
  for (const auto& [layout, ids] : ids_) {
    const std::string& used = is_unit ? ids.units : ids.multipliers;
    if (used.find(id) != std::string::npos) apply_units(*layout, ids);
  }
}

Definition definition_in(const Record& record) {
  const std::vector<RecordField>& fields = record.type->fields;
  return {.id = static_cast<std::uint8_t>(record.integer(fields[0])),
          .length = static_cast<std::uint16_t>(record.integer(fields[1])),
          .name = record.text(fields[2]),
          .format = record.text(fields[3]),
          .labels = record.text(fields[4])};
}

std::optional<std::int64_t> time_in(const Record& record) {
  const auto& layout = static_cast<const Layout&>(*record.type);
  if (layout.time_field == nullptr) return std::nullopt;
  if (keeps_time_of_week(layout) && integer_named(record, "Status") < 2) return std::nullopt;
  if (layout.encoding != RecordType::Encoding::binary && layout.time_offset == 0) {
    if (const auto plain = parse_plain_first_number(as_text(record.payload)))
      return bounded_time(*plain, layout.microseconds_per_tick);
  }
  const Value ticks = record.value(*layout.time_field);
  if (ticks.is_text()) return std::nullopt;
  return bounded_time(static_cast<std::uint64_t>(ticks.integer()), layout.microseconds_per_tick);
}

}  // namespace mavloom::log::dataflash
