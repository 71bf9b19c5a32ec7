#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/export/contents.hpp"
#include "mavloom/export/values.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::exports {
namespace {

constexpr std::size_t bytes_per_row = 16;
// This is enough for any record, but not for all of a long damage.
constexpr std::size_t max_bytes_shown = log::Record::min_damage_bytes;
constexpr std::size_t tlog_stamp_bytes = 8;

std::string hex_of(wire::Bytes bytes, std::string_view between) {
  std::string text;
  for (const std::uint8_t byte : bytes)
    text += fmt::format("{}{:02x}", text.empty() ? "" : between, byte);
  return text;
}

std::string describe_entry(const log::Entry& entry) {
  if (entry.kind == log::Entry::Kind::record) return entry.record.type->name;
  if (entry.kind == log::Entry::Kind::header) return fmt::format("header ({})", entry.label);
  return fmt::format("damage ({})", log::reason(entry.damage));
}

std::string meaning_of(const log::Record& record, const log::RecordField& field) {
  if (field.definition != nullptr && !field.is_text())
    return field.definition->display(record.payload);
  std::string text = field_text(record, field);
  if (field.unit.empty()) return text;
  if (field.multiplier != 1) text += fmt::format(" x {}", field.multiplier);
  return text + ' ' + base::printable(field.unit);
}

// Lays out an entry's bytes from first to last, each range beside its meaning.
class ByteRows {
 public:
  ByteRows(const log::Record& record, std::optional<std::uint64_t> marked)
      : record_(record), marked_(marked), at_(record.offset) {}

  void add(std::uint64_t end, std::string meaning) {
    do {
      const wire::Bytes row = record_.bytes.subspan(
          at_ - record_.offset, std::min<std::uint64_t>(end - at_, bytes_per_row));
      const bool is_marked = marked_ && *marked_ >= at_ && *marked_ < at_ + row.size();
      const std::string line =
          fmt::format("{}{:>10}  {:<47}  {}", is_marked ? '>' : ' ', at_,
                      row.empty() ? "(not stored)" : hex_of(row, " "), meaning);
      text_.append(line, 0, line.find_last_not_of(' ') + 1).append(1, '\n');
      meaning.clear();
      at_ += row.size();
    } while (at_ < end);
  }

  // Adds the bytes up to `end`, if there are any that no field has taken.
  void skip_to(std::uint64_t end, std::string_view label) {
    if (at_ < end) add(end, std::string(label));
  }

  void skip_as_characters(std::uint64_t end) {
    while (at_ < end) {
      const std::uint64_t size = std::min<std::uint64_t>(end - at_, bytes_per_row);
      std::string shown;
      for (const std::uint8_t byte : record_.bytes.subspan(at_ - record_.offset, size)) {
        shown += byte >= ' ' && byte <= '~' ? static_cast<char>(byte) : '.';
      }
      add(at_ + size, shown);
    }
  }

  const std::string& text() const { return text_; }

 private:
  const log::Record& record_;
  std::optional<std::uint64_t> marked_;
  std::uint64_t at_;
  std::string text_;
};

void add_field_rows(ByteRows& rows, const log::Record& record) {
  std::vector<const log::RecordField*> fields;
  fields.reserve(record.type->fields.size());
  for (const log::RecordField& field : record.type->fields) fields.push_back(&field);
  std::ranges::stable_sort(fields, {}, &log::RecordField::offset);
  const bool is_binary = record.type->encoding == log::RecordType::Encoding::binary;
  if (record.source && record.time_us)
    rows.add(record.offset + tlog_stamp_bytes, "(time of reception)");
  for (const log::RecordField* field : fields) {
    const log::ByteRange position = record.position(*field);
    if (field == fields.front()) rows.skip_to(position.offset, "(header)");
    if (is_binary) rows.skip_to(position.offset, "(padding)");
    rows.add(position.end(),
             fmt::format("{} = {}", base::printable(field->name), meaning_of(record, *field)));
  }
  rows.skip_to(record.range().end(), !record.source                ? ""
                                     : record.frame()->is_signed() ? "(checksum, signature)"
                                                                   : "(checksum)");
}

}  // namespace

std::string to_text(const log::Entry& entry, std::optional<std::uint64_t> marked_offset) {
  const log::Record& record = entry.record;
  std::string out = fmt::format("{}: {} bytes at offset {}", describe_entry(entry),
                                record.range().length, record.offset);
  ByteRows rows(record, marked_offset);
  if (entry.kind == log::Entry::Kind::record) {
    if (record.source) out += ", from " + wire::to_text(*record.source);
    out += fmt::format(", time {}, epoch {}", log_time_text(record.time_us), record.epoch);
    if (record.is_doubtful) out += "\nDamage follows it, so its last values may be wrong.";
    add_field_rows(rows, record);
  } else {
    rows.skip_as_characters(record.offset + std::min(record.bytes.size(), max_bytes_shown));
  }
  return out + "\n\n" + rows.text();
}

std::string to_json(const log::Entry& entry) {
  const log::Record& record = entry.record;
  std::string out;
  base::JsonWriter json(out);
  json.begin_object();
  if (entry.kind == log::Entry::Kind::record) {
    json.member("kind", "record").member("type", record.type->name);
    write_record_place_json(json, record);
    json.key("fields").begin_object();
    for (const log::RecordField& field : record.type->fields)
      write_field_json(json.key(field.name), record, field);
    json.end_object().key("layout").begin_object();
    for (const log::RecordField& field : record.type->fields) {
      const log::ByteRange position = record.position(field);
      json.key(field.name)
          .begin_object()
          .member("offset", position.offset)
          .member("length", position.length);
      json.member("unit", field.unit).member("multiplier", field.multiplier).end_object();
    }
    json.end_object();
  } else {
    const bool is_header = entry.kind == log::Entry::Kind::header;
    json.member("kind", is_header ? "header" : "damage");
    json.member(is_header ? "label" : "reason",
                is_header ? std::string(entry.label) : log::reason(entry.damage));
    json.member("offset", record.offset).member("length", record.range().length);
  }
  json.member("hex", hex_of(record.bytes.first(std::min(record.bytes.size(), max_bytes_shown)), ""))
      .end_object();
  return out;
}

}  // namespace mavloom::exports
