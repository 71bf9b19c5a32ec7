#include "report/value_text.hpp"

#include <cmath>
#include <variant>

#include "mavloom/base/text.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::report {

std::string value_text(const log::Value& value) {
  if (value.is_text()) return '"' + base::printable(value.text()) + '"';
  const double number = value.number();
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  std::string text;
  std::visit([&](auto held) { base::JsonWriter(text).value(held); }, value.content());
  return text;
}

std::string field_text(const log::Record& record, const log::Field& field) {
  std::string text;
  for (std::size_t i = 0; i < field.elements(); ++i)
    text.append(i > 0 ? "," : "").append(value_text(record.value(field, i)));
  return field.is_array ? '[' + text + ']' : text;
}

void write_source(base::JsonWriter& json, std::optional<wire::Address> source) {
  json.member("source", source ? std::optional(wire::to_text(*source)) : std::nullopt);
}

}  // namespace mavloom::report
