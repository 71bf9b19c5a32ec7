#include "mavloom/export/values.hpp"

#include <array>
#include <variant>

#include "export/text/value_text.hpp"
#include "mavloom/log/place.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::exports {

std::string utc_text(std::int64_t unix_us) {
  std::array<char, time_room> text;
  return {text.data(), spell_utc(text.data(), unix_us)};
}

std::string log_time_text(std::optional<std::int64_t> time_us) {
  std::array<char, time_room> text;
  return {text.data(), spell_log_time(text.data(), time_us)};
}

std::string number_text(const log::Value& number) {
  TextBuffer buffer;
  append_value(buffer, number, ValueStyle::text);
  return std::string(buffer.view());
}

std::string field_text(const log::Record& record, const log::RecordField& field) {
  TextBuffer buffer;
  if (field.is_array) buffer.append("[");
  for (std::size_t i = 0; i < field.elements(); ++i) {
    if (i > 0) buffer.append(",");
    append_value(buffer, record.value(field, i), ValueStyle::text);
  }
  if (field.is_array) buffer.append("]");
  return std::string(buffer.view());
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
