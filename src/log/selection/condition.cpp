#include "mavloom/log/condition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <compare>
#include <optional>
#include <variant>

#include "mavloom/base/text.hpp"
#include "mavloom/os/wildcards.hpp"

namespace mavloom::log {
namespace {

// The longer operators come first, so that "<=" is not read as "<".
constexpr std::array<std::string_view, 9> condition_operators = {"==", "!=", "<=", ">=", "<",
                                                                 ">",  "=",  "&",  "~"};

bool satisfies(std::partial_ordering order, std::string_view sign) {
  if (sign == "!=") return !std::is_eq(order);
  return (std::is_eq(order) && sign.back() == '=') || (std::is_lt(order) && sign.front() == '<') ||
         (std::is_gt(order) && sign.front() == '>');
}

// The wanted number is rounded to a float for a float field, so that 0.1 equals a logged 0.1.
// Integers that are equal as doubles are compared again exactly, as a double has only 53 bits.
std::partial_ordering compare_numbers(const Value& value, const Value& wanted) {
  if (const auto* single = std::get_if<float>(&value.content())) {
    return *single <=> static_cast<float>(wanted.number());
  }
  const bool are_integers = !value.is_text() && !std::holds_alternative<double>(value.content()) &&
                            !std::holds_alternative<double>(wanted.content());
  if (are_integers && value.number() == wanted.number())
    return value.integer() <=> wanted.integer();
  return value.number() <=> wanted.number();
}

std::optional<Value> wanted_number(const std::string& text, const RecordField& field) {
  if (const auto whole = base::parse_integer(text)) return *whole;
  if (const auto real = base::parse_number(text)) return *real;
  const dialect::Enum* names =
      field.definition != nullptr ? field.definition->enumeration : nullptr;
  const dialect::EnumEntry* entry = names != nullptr ? names->find(text) : nullptr;
  if (entry != nullptr) return entry->value;
  return std::nullopt;
}

}  // namespace

Result<Condition> Condition::parse(const std::string& text) {
  const std::size_t at = std::min(text.find_first_of("=!<>&~"), text.size());
  const std::string_view rest = std::string_view(text).substr(at);
  for (const std::string_view sign : condition_operators) {
    if (!rest.starts_with(sign)) continue;
    Condition condition;
    condition.text_ = text;
    condition.field_ = base::trim(std::string_view(text).substr(0, at));
    condition.operator_ = sign;
    std::string_view value = base::trim(rest.substr(sign.size()));
    const bool is_quoted = value.size() >= 2 && value.front() == value.back() &&
                           (value.front() == '"' || value.front() == '\'');
    const bool has_second = !is_quoted && value.find_first_of("=<>&") != std::string_view::npos;
    if (condition.field_.empty() || value.empty() || has_second) break;
    condition.value_ = is_quoted ? value.substr(1, value.size() - 2) : value;
    return condition;
  }
  return fail(
      ErrorCode::invalid_argument,
      fmt::format("expected one FIELD OPERATOR VALUE, such as 'ATT.Roll>30', not '{}'", text));
}

Condition::Test Condition::test_for(const RecordType& type) const {
  auto element = type.element(field_);
  const std::size_t dot = field_.find('.');
  if (!element && dot != std::string::npos &&
      os::matches_wildcards(field_.substr(0, dot), type.name)) {
    element = type.element(field_.substr(dot + 1));
  }
  if (!element) return {};
  const auto read = [element = *element](const Record& record) {
    return record.value(*element.field, element.index);
  };
  const auto number = wanted_number(value_, *element->field);
  if (number && !element->field->is_text() && operator_ != "~") {
    return [read, sign = operator_, wanted = *number](const Record& record) {
      if (sign == "&") return (read(record).integer() & wanted.integer()) != 0;
      return satisfies(compare_numbers(read(record), wanted), sign);
    };
  }
  // A text log may write a mode's name in a field that is declared as a number.
  const bool may_be_text =
      element->field->is_text() || type.encoding != RecordType::Encoding::binary;
  if (!may_be_text || operator_ == "&") return {};
  return [read, sign = operator_, wanted = value_](const Record& record) {
    const Value value = read(record);
    if (!value.is_text()) return false;
    if (sign == "~") return os::matches_wildcards('*' + wanted + '*', std::string(value.text()));
    return satisfies(value.text() <=> wanted, sign);
  };
}

}  // namespace mavloom::log
