#include "export/field_printer.hpp"

#include <cmath>
#include <type_traits>
#include <utility>
#include <variant>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::exports {
namespace {

// Text is always quoted, because DuckDB decides from the first rows whether a file uses quotes.
// An apostrophe keeps a spreadsheet from running text that looks like a formula.
void append_csv_text(std::string& out, std::string_view text) {
  const std::string shown = base::printable(text);
  const std::size_t first = shown.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos &&
                          std::string_view("=+-@").find(shown[first]) != std::string_view::npos;
  out += is_formula ? "\"'" : "\"";
  for (const char c : shown) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

[[gnu::noinline]] void put_styled_text(TextBuffer& buffer, std::string_view text,
                                       ValueStyle style) {
  std::string& out = buffer.flushed();
  if (style == ValueStyle::json) {
    base::JsonWriter(out).value(text);
  } else if (style == ValueStyle::csv) {
    append_csv_text(out, text);
  } else {
    out.append(1, '"').append(base::printable(text)).append(1, '"');
  }
}

[[gnu::noinline]] void put_not_finite(TextBuffer& buffer, double number, ValueStyle style) {
  const std::string_view quote = style == ValueStyle::json ? "\"" : "";
  // DuckDB takes "inf" for a date, and a spreadsheet "-inf" for a formula.
  const std::string_view infinity = style == ValueStyle::csv ? "1e999" : "inf";
  buffer.put(quote)
      .put(number < 0 ? "-" : "")
      .put(std::isnan(number) ? "nan" : infinity)
      .put(quote);
}

}  // namespace

void put_value(TextBuffer& buffer, const log::Value& value, ValueStyle style) {
  std::visit(
      [&]<class T>(T held) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          put_styled_text(buffer, held, style);
        } else if (std::isfinite(held)) {
          buffer.put_number(held);
        } else {
          put_not_finite(buffer, static_cast<double>(held), style);
        }
      },
      value.content());
}

FieldPrinter::FieldPrinter(const log::RecordType& type, ValueStyle style) : style_(style) {
  for (const log::RecordField& field : type.fields) {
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

void FieldPrinter::print(TextBuffer& buffer, const log::Record& record) {
  values_.load(record);
  for (const Step& step : steps_)
    put_value(buffer.put(step.before), values_.value(*step.element.field, step.element.index),
              style_);
  buffer.put(ending_);
}

}  // namespace mavloom::exports
