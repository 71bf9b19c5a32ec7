#include "report/entry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mavloom/export/values.hpp"
#include "report/location_filter.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t max_entry_bytes = 4096;

void write_field(base::JsonWriter& json, const log::Record& record, const log::RecordField& field,
                 bool is_left_out) {
  const log::ByteRange position = record.position(field);
  const bool is_defined = field.definition != nullptr && !field.is_text();
  std::string text =
      is_defined ? field.definition->display(record.payload) : exports::field_text(record, field);
  if (is_left_out) text = left_out_mark;
  json.begin_object().member("name", field.name).member("offset", position.offset);
  json.member("length", position.length).member("text", text);
  if (!is_defined && !is_left_out && !field.unit.empty())
    json.member("unit", field.unit).member("multiplier", field.multiplier);
  json.end_object();
}

}  // namespace

void write_entry(base::JsonWriter& json, const log::Entry& entry, const Omissions& omissions) {
  using enum log::Entry::Kind;
  const log::Record& content = entry.record;
  const wire::Bytes start = content.bytes.first(std::min(content.bytes.size(), max_entry_bytes));
  std::vector<std::uint8_t> shown(start.begin(), start.end());
  for (const log::ByteRange& range : omissions.bytes) {
    const std::uint64_t end = std::min<std::uint64_t>(range.end() - content.offset, shown.size());
    for (std::uint64_t at = range.offset - content.offset; at < end; ++at) shown[at] = 0;
  }
  json.begin_object().member("offset", content.offset).member("length", content.range().length);
  json.member("hex", fmt::format("{:02x}", fmt::join(shown, "")));
  if (!omissions.bytes.empty()) {
    json.key("left_out").begin_array();
    for (const auto& [offset, length] : omissions.bytes)
      json.begin_array().value(offset).value(length).end_array();
    json.end_array();
  }
  if (entry.kind == damage) json.member("kind", "damage").member("name", log::reason(entry.damage));
  if (entry.kind == header) json.member("kind", "header").member("name", entry.label);
  if (entry.kind == record) {
    json.member("kind", "record").member("name", content.type->name);
    exports::write_source_json(json, "source", content.source);
    json.member("doubtful", content.is_doubtful).key("fields").begin_array();
    for (const log::RecordField& field : content.type->fields)
      write_field(json, content, field, std::ranges::count(omissions.fields, &field) > 0);
    json.end_array();
  }
  json.end_object();
}

}  // namespace mavloom::reports
