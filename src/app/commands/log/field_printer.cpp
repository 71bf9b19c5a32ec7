#include "app/commands/log/field_printer.hpp"

#include <utility>

#include "log/bytes.hpp"
#include "log/dataflash/cells.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::app {
namespace {

// Always in quotes: DuckDB decides from the first rows alone whether a file has any.
void append_csv_text(std::string& out, std::string_view text) {
  const std::string shown = base::printable(text);
  const std::size_t first = shown.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos &&
                          std::string_view("=+-@").find(shown[first]) != std::string_view::npos;
  out += is_formula ? "\"'" : "\"";
  for (const char c : shown) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

[[gnu::noinline]] void put_styled_text(TextSink& sink, std::string_view text, ValueStyle style) {
  std::string& out = sink.flushed();
  if (style == ValueStyle::json) {
    base::JsonWriter(out).value(text);
  } else if (style == ValueStyle::csv) {
    append_csv_text(out, text);
  } else {
    out.append(1, '"').append(base::printable(text)).append(1, '"');
  }
}

[[gnu::noinline]] void put_not_finite(TextSink& sink, double number, ValueStyle style) {
  const std::string_view quote = style == ValueStyle::json ? "\"" : "";
  // DuckDB takes "inf" for a date, and a spreadsheet "-inf" for a formula.
  const std::string_view infinity = style == ValueStyle::csv ? "1e999" : "inf";
  sink.put(quote).put(number < 0 ? "-" : "").put(std::isnan(number) ? "nan" : infinity).put(quote);
}

}  // namespace

void put_value(TextSink& sink, const log::Value& value, ValueStyle style) {
  std::visit(
      [&]<class T>(T held) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          put_styled_text(sink, held, style);
        } else if (std::isfinite(held)) {
          sink.put_number(held);
        } else {
          put_not_finite(sink, static_cast<double>(held), style);
        }
      },
      value.content());
}

FieldPrinter::FieldPrinter(const log::RecordType& type, ValueStyle style) : style_(style) {
  for (const log::Field& field : type.fields) {
    if (style == ValueStyle::json) {
      if (&field != type.fields.data()) add(",");
      base::JsonWriter(ending_).key(field.name);
    } else {
      add(' ' + base::printable(field.name) + '=');
    }
    if (field.is_array) add("[");
    for (log::Element element{&field}; element.index < field.elements(); ++element.index) {
      if (element.index > 0) add(",");
      add(element);
    }
    if (field.is_array) add("]");
  }
}

void FieldPrinter::add(log::Element element) {
  steps_.push_back({std::exchange(ending_, {}), element});
}

void FieldPrinter::print(TextSink& sink, const log::Record& record) {
  const bool is_binary = record.type->encoding == log::RecordType::Encoding::binary;
  if (!is_binary) log::split_cells(*record.type, log::as_text(record.payload), cells_);
  for (const Step& step : steps_) {
    const auto& [field, index] = step.element;
    put_value(sink.put(step.before),
              is_binary ? record.value(*field, index)
                        : log::parse_cell(*field, cells_[field->offset], index),
              style_);
  }
  sink.put(ending_);
}

}  // namespace mavloom::app
