#include "report/entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "mavloom/export/values.hpp"
#include "mavloom/log/header_fields.hpp"
#include "report/location_filter.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t max_entry_bytes = 4096;

ShownEntry::Field shown_field(const log::Record& record, const log::RecordField& field) {
  ShownEntry::Field shown{
      .name = field.name, .position = record.position(field), .is_text = field.is_text()};
  if (field.definition != nullptr && !field.is_text()) {
    shown.text = field.definition->display(record.payload);
  } else {
    shown.text = exports::field_text(record, field);
    shown.unit = field.unit;
    shown.multiplier = field.multiplier;
  }
  return shown;
}

}  // namespace

ShownEntry::ShownEntry(const log::Entry& entry) : range(entry.record.range()) {
  const log::Record& record = entry.record;
  const wire::Bytes start = record.bytes.first(std::min(record.bytes.size(), max_entry_bytes));
  bytes.assign(start.begin(), start.end());
  if (entry.kind == log::Entry::Kind::damage) {
    kind = "damage";
    name = log::reason(entry.damage);
    return;
  }
  is_doubtful = record.is_doubtful;
  if (entry.kind == log::Entry::Kind::header) {
    kind = "header";
    name = entry.label;
    for (log::HeaderField& field : log::header_fields(entry)) {
      fields.push_back({.name = std::move(field.name),
                        .position = field.position,
                        .text = std::move(field.text),
                        .is_text = field.is_text});
    }
    return;
  }
  kind = "record";
  name = record.type->name;
  source = record.source;
  fields.reserve(record.type->fields.size());
  for (const log::RecordField& field : record.type->fields)
    fields.push_back(shown_field(record, field));
}

void ShownEntry::leave_out_bytes(log::ByteRange part) {
  left_out.push_back(part);
  const std::uint64_t end = std::min<std::uint64_t>(part.end() - range.offset, bytes.size());
  for (std::uint64_t at = part.offset - range.offset; at < end; ++at) bytes[at] = 0;
}

void ShownEntry::leave_out(Field& field) {
  field.text = left_out_mark;
  field.unit.clear();
  leave_out_bytes(field.position);
}

std::string ShownEntry::hex() const { return fmt::format("{:02x}", fmt::join(bytes, "")); }

void write_entry_type(base::JsonWriter& json, const ShownEntry& entry) {
  json.member("kind", entry.kind).member("name", entry.name);
  exports::write_source_json(json, "source", entry.source);
  json.member("doubtful", entry.is_doubtful);
}

void write_field_type(base::JsonWriter& json, const ShownEntry::Field& field) {
  json.member("name", field.name);
  if (!field.unit.empty()) json.member("unit", field.unit).member("multiplier", field.multiplier);
}

void write_entry(base::JsonWriter& json, const ShownEntry& entry) {
  json.begin_object().member("offset", entry.range.offset).member("length", entry.range.length);
  json.member("hex", entry.hex());
  if (!entry.left_out.empty()) {
    json.key("left_out").begin_array();
    for (const auto& [offset, length] : entry.left_out)
      json.begin_array().value(offset).value(length).end_array();
    json.end_array();
  }
  write_entry_type(json, entry);
  json.key("fields").begin_array();
  for (const ShownEntry::Field& field : entry.fields) {
    write_field_type(json.begin_object(), field);
    json.member("offset", field.position.offset).member("length", field.position.length);
    json.member("text", field.text).end_object();
  }
  json.end_array().end_object();
}

void write_entry(base::JsonWriter& json, const log::Entry& entry) {
  write_entry(json, ShownEntry(entry));
}

}  // namespace mavloom::reports
