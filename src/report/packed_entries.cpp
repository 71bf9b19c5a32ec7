#include "report/packed_entries.hpp"

#include <fmt/core.h>

#include "mavloom/base/json_writer.hpp"

namespace mavloom::reports {
namespace {

std::string entry_type_json(const ShownEntry& entry) {
  std::string out;
  base::JsonWriter json(out);
  write_entry_type(json.begin_object(), entry);
  json.key("fields").begin_array();
  for (const ShownEntry::Field& field : entry.fields) {
    write_field_type(json.begin_object(), field);
    json.end_object();
  }
  json.end_array().end_object();
  return out;
}

// Entries of one type differ in this if they are lines of text, or if their zeros were trimmed.
std::string entry_layout_json(const ShownEntry& entry) {
  std::string out;
  base::JsonWriter json(out);
  const auto write_part = [&](log::ByteRange part) {
    json.begin_array().value(part.offset - entry.range.offset).value(part.length).end_array();
  };
  json.begin_object().member("length", entry.range.length).key("fields").begin_array();
  for (const ShownEntry::Field& field : entry.fields) write_part(field.position);
  json.end_array().key("left_out").begin_array();
  for (const log::ByteRange& part : entry.left_out) write_part(part);
  json.end_array().end_object();
  return out;
}

}  // namespace

std::size_t PackedEntries::DistinctValues::index_of(const std::string& value) {
  const auto [place, is_new] = indices.try_emplace(value, indices.size());
  if (is_new) json.append(json.empty() ? "" : ",").append(value);
  return place->second;
}

void PackedEntries::add(const ShownEntry& entry) {
  if (!rows_.empty()) rows_ += ',';
  base::JsonWriter json(rows_);
  json.begin_array().value(entry.range.offset).value(types_.index_of(entry_type_json(entry)));
  json.value(layouts_.index_of(entry_layout_json(entry))).value(entry.hex());
  for (const ShownEntry::Field& field : entry.fields) json.value(field.text);
  json.end_array();
}

std::string PackedEntries::to_json() const {
  return fmt::format(R"({{"types":[{}],"layouts":[{}],"rows":[{}]}})", types_.json, layouts_.json,
                     rows_);
}

}  // namespace mavloom::reports
