#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::reports {

/// A record, header or damage as the evidence panel shows it.
struct ShownEntry {
  struct Field {
    std::string name;
    log::ByteRange position;
    std::string text;
    std::string unit;  ///< It is empty if there is none, or if `text` has it.
    double multiplier = 1;
    bool is_text = false;
  };

  std::string_view kind;  ///< "record", "header" or "damage".
  std::string name;
  log::ByteRange range;
  std::vector<std::uint8_t> bytes;  ///< Only the start of a long entry.
  std::optional<wire::Address> source;
  bool is_doubtful = false;
  std::vector<Field> fields;  ///< A record's are those of its type, in the same order.
  std::vector<log::ByteRange> left_out;

  explicit ShownEntry(const log::Entry& entry);

  /// Turns these bytes of the entry into zeros, and lists them in `left_out`.
  void leave_out_bytes(log::ByteRange part);
  /// Leaves out a field's value and its bytes.
  void leave_out(Field& field);

  std::string hex() const;
};

/// Writes the members that all entries of one type and sender share, but for their fields.
void write_entry_type(base::JsonWriter& json, const ShownEntry& entry);
/// Writes the members "name" and, if there is a unit, "unit" and "multiplier".
void write_field_type(base::JsonWriter& json, const ShownEntry::Field& field);

/// Writes an entry as its bytes, with the range and text of each field.
void write_entry(base::JsonWriter& json, const ShownEntry& entry);
void write_entry(base::JsonWriter& json, const log::Entry& entry);

}  // namespace mavloom::reports
