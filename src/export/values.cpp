#include "mavloom/export/values.hpp"

#include <fmt/core.h>

#include <chrono>
#include <variant>

#include "export/field_printer.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/log/elapsed_time.hpp"
#include "mavloom/log/place.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::exports {

std::string utc_text(std::int64_t unix_us) {
  using namespace std::chrono;
  const WallTime time{microseconds(unix_us)};
  const auto midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::string log_time_text(std::optional<std::int64_t> time_us) {
  constexpr std::int64_t us_per_second = 1'000'000;
  if (!time_us || *time_us < 0) return "-";
  if (log::is_unix_time(*time_us)) return utc_text(*time_us);
  return fmt::format("{}.{:06}", *time_us / us_per_second, *time_us % us_per_second);
}

std::string number_text(const log::Value& number) {
  std::string text;
  TextBuffer buffer(text);
  put_value(buffer, number, ValueStyle::text);
  return buffer.flushed();
}

std::string field_text(const log::Record& record, const log::RecordField& field) {
  std::string text;
  TextBuffer buffer(text);
  if (field.is_array) buffer.put("[");
  for (std::size_t i = 0; i < field.elements(); ++i)
    put_value(buffer.put(i > 0 ? "," : ""), record.value(field, i), ValueStyle::text);
  if (field.is_array) buffer.put("]");
  return buffer.flushed();
}

void write_field_json(base::JsonWriter& json, const log::Record& record,
                      const log::RecordField& field) {
  if (field.is_array) json.begin_array();
  for (std::size_t i = 0; i < field.elements(); ++i) {
    std::visit([&](auto held) { json.value(held); }, record.value(field, i).content());
  }
  if (field.is_array) json.end_array();
}

void write_source_json(base::JsonWriter& json, std::string_view key,
                       std::optional<wire::Address> source) {
  json.member(key, source ? std::optional(wire::to_text(*source)) : std::nullopt);
}

void write_place_json(base::JsonWriter& json, const log::RecordPlace& place) {
  json.member("offset", place.range.offset).member("length", place.range.length);
  json.member("time_us", place.time_us);
  write_source_json(json, "source", place.source);
  json.member("epoch", place.epoch);
}

void write_record_place_json(base::JsonWriter& json, const log::Record& record) {
  write_place_json(json, log::place_of(record));
  json.member("boot_us", record.boot_us).member("utc_us", record.utc_us);
  if (record.is_doubtful) json.member("doubtful", true);
}

}  // namespace mavloom::exports
