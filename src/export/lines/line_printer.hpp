#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "export/lines/field_printer.hpp"
#include "mavloom/log/record.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {

/// What a line says of its record, apart from the fields. The members are those of `log::Record`.
struct LineHead {
  LineHead(const log::Record& record, const std::optional<log::SessionStamp>& session_stamp)
      : offset(record.offset),
        length(record.bytes.size()),
        time_us(record.time_us),
        boot_us(record.boot_us),
        utc_us(record.utc_us),
        source(record.source),
        epoch(record.epoch),
        stamp(session_stamp),
        is_doubtful(record.is_doubtful) {}

  std::uint64_t offset;
  std::size_t length;
  std::optional<std::int64_t> time_us;
  std::optional<std::int64_t> boot_us;
  std::optional<std::int64_t> utc_us;
  std::optional<wire::Address> source;
  std::uint32_t epoch;
  std::optional<log::SessionStamp> stamp;
  bool is_doubtful;
};

/// Prints the records of one type of one log, each as a line. Any thread may print.
class LinePrinter {
 public:
  /// A `log_name` is put in every line. The type must outlive the printer.
  static LinePrinter text(const log::RecordType& type, std::optional<std::string_view> log_name);
  static LinePrinter json(const log::RecordType& type, std::optional<std::string_view> log_name);

  /// `start` holds the cells before those of the head, and `fields` prints those after them.
  static LinePrinter csv(std::string start, bool has_source_columns, FieldPrinter fields);

  std::size_t fixed_text_size() const { return start_.size() + fields_.fixed_text_size(); }
  std::size_t min_payload_size() const { return fields_.min_payload_size(); }

  void print(TextBuffer& buffer, const LineHead& head, wire::Bytes payload,
             PrintScratch& scratch) const;

 private:
  LinePrinter(ValueStyle style, std::string start, FieldPrinter fields);

  ValueStyle style_;
  std::string start_;
  FieldPrinter fields_;
  bool has_source_columns_ = false;
};

}  // namespace mavloom::exports
