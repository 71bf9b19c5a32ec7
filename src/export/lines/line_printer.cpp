#include "export/lines/line_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::exports {
namespace {

// No head is longer. The longest is one of text, whose session time may have 309 digits.
constexpr std::size_t head_room = 512;

template <class Number>
char* spell_after(char* at, std::string_view label, Number number) {
  return spell(spell_text(at, label), number);
}

char* spell_time_after(char* at, std::string_view label, const std::optional<std::int64_t>& time_us,
                       std::string_view absent) {
  at = spell_text(at, label);
  return time_us ? spell(at, *time_us) : spell_text(at, absent);
}

char* spell_text_head(char* at, const LineHead& head) {
  constexpr std::uint64_t first_offset_without_padding = 100'000'000;
  for (std::uint64_t limit = first_offset_without_padding; limit > 1 && head.offset < limit;
       limit /= 10)
    *at++ = ' ';
  at = spell_text(spell(at, head.offset), " ");
  at = spell_text(spell_log_time(at, head.time_us), " ");
  if (head.stamp)
    at = spell_text(
        at, fmt::format("[session {}, {:.6f} s] ", head.stamp->session, head.stamp->seconds));
  if (!head.source) return at;
  at = spell_after(spell(at, head.source->system), "/", head.source->component);
  return spell_text(at, " ");
}

// This begins with the members of `write_record_place_json`, in a fraction of its time.
char* spell_json_head(char* at, const LineHead& head) {
  at = spell_after(at, R"(,"offset":)", head.offset);
  at = spell_after(at, R"(,"length":)", head.length);
  at = spell_time_after(at, R"(,"time_us":)", head.time_us, "null");
  if (head.source) {
    at = spell_after(at, R"(,"source":")", head.source->system);
    at = spell_text(spell_after(at, "/", head.source->component), "\"");
  } else {
    at = spell_text(at, R"(,"source":null)");
  }
  at = spell_after(at, R"(,"epoch":)", head.epoch);
  at = spell_time_after(at, R"(,"boot_us":)", head.boot_us, "null");
  at = spell_time_after(at, R"(,"utc_us":)", head.utc_us, "null");
  if (head.is_doubtful) at = spell_text(at, R"(,"doubtful":true)");
  if (!head.stamp) return at;
  at = spell_after(at, R"(,"session":)", head.stamp->session);
  return spell_after(at, R"(,"session_time_s":)", head.stamp->seconds);
}

char* spell_csv_head(char* at, const LineHead& head, bool has_source_columns) {
  at = spell_time_after(at, "", head.time_us, "");
  at = spell_after(at, ",", head.epoch);
  at = spell_after(at, ",", head.offset);
  at = spell_after(at, ",", head.length);
  if (head.source) {
    at = spell_after(spell_after(at, ",", head.source->system), ",", head.source->component);
  } else if (has_source_columns) {
    at = spell_text(at, ",,");
  }
  if (!head.stamp) return at;
  return spell_after(spell_after(at, ",", head.stamp->session), ",", head.stamp->seconds);
}

}  // namespace

LinePrinter::LinePrinter(ValueStyle style, std::string start, FieldPrinter fields)
    : style_(style), start_(std::move(start)), fields_(std::move(fields)) {}

LinePrinter LinePrinter::text(const log::RecordType& type,
                              std::optional<std::string_view> log_name) {
  FieldPrinter fields(type, ValueStyle::text);
  fields.add(type.name);
  fields.add_named_fields();
  fields.add("\n");
  return {ValueStyle::text, log_name ? base::printable(*log_name) + ": " : "", std::move(fields)};
}

LinePrinter LinePrinter::json(const log::RecordType& type,
                              std::optional<std::string_view> log_name) {
  std::string start;
  base::JsonWriter writer(start);
  writer.begin_object().member("type", type.name);
  if (log_name) writer.member("file", *log_name);
  FieldPrinter fields(type, ValueStyle::json);
  fields.add(R"(,"fields":{)");
  fields.add_named_fields();
  fields.add("}}\n");
  return {ValueStyle::json, std::move(start), std::move(fields)};
}

LinePrinter LinePrinter::csv(std::string start, bool has_source_columns, FieldPrinter fields) {
  LinePrinter printer(ValueStyle::csv, std::move(start), std::move(fields));
  printer.has_source_columns_ = has_source_columns;
  return printer;
}

[[gnu::flatten]] void LinePrinter::print(TextBuffer& buffer, const LineHead& head,
                                         wire::Bytes payload, PrintScratch& scratch) const {
  char* at = buffer.room(start_.size() + head_room);
  if (!start_.empty()) at = spell_text(at, start_);
  buffer.end_at(style_ == ValueStyle::csv    ? spell_csv_head(at, head, has_source_columns_)
                : style_ == ValueStyle::json ? spell_json_head(at, head)
                                             : spell_text_head(at, head));
  fields_.print(buffer, payload, scratch);
  if (head.is_doubtful && style_ == ValueStyle::text) {
    // The remark goes before the line's end.
    buffer.end_at(buffer.room(0) - 1);
    buffer.append(" (doubtful)\n");
  }
}

}  // namespace mavloom::exports
