#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "generator/cpp_writer.hpp"
#include "generator/names.hpp"

namespace mavloom::generator {
namespace {

constexpr std::string_view enum_text =
    R"(/// {xml_name}. It also holds values that have no name here.
enum class {name} : {integer} {{
{entries}}};

/// The name in the XML, or nothing for a value without one.
constexpr ::std::string_view name_of({name} value) {{
  switch (value) {{
{cases}    default: return {{}};
  }}
}}
)";

constexpr std::string_view binary_operator_text = R"(
constexpr {name} operator{sign}({name} left, {name} right) {{
  return static_cast<{name}>(static_cast<{integer}>(left) {sign} static_cast<{integer}>(right));
}}
constexpr {name}& operator{sign}=({name}& left, {name} right) {{ return left = left {sign} right; }}
)";

constexpr std::string_view flag_test_text = R"(
constexpr {name} operator~({name} flags) {{
  return static_cast<{name}>(~static_cast<{integer}>(flags));
}}

/// Whether all of `flags` are set in `value`.
constexpr bool has({name} value, {name} flags) {{ return (value & flags) == flags; }}
)";

struct EnumShape {
  std::size_t bits = 8;
  bool is_signed = false;
  bool is_bitmask = false;

  bool holds(std::uint64_t value) const {
    if (bits == 64) return true;
    const std::uint64_t lowest = is_signed ? std::uint64_t{1} << (bits - 1) : 0;
    return (value + lowest) >> bits == 0;
  }
};

EnumShape shape_of(const dialect::Enum& enumeration, const dialect::Dialect& dialect) {
  EnumShape shape{.is_bitmask = enumeration.is_bitmask};
  for (const dialect::Message& message : dialect.messages()) {
    for (const dialect::Field& field : message.fields) {
      if (field.enumeration != &enumeration || !has_enum_type(field)) continue;
      shape.bits = std::max(shape.bits, 8 * size_of(field.type));
      shape.is_bitmask |= field.is_bitmask;
    }
  }
  for (const dialect::EnumEntry& entry : enumeration.entries) {
    shape.is_signed |= entry.value > INT64_MAX && !shape.is_bitmask;
  }
  for (const dialect::EnumEntry& entry : enumeration.entries) {
    while (!shape.holds(entry.value)) shape.bits *= 2;
  }
  return shape;
}

std::string literal_of(std::uint64_t value, EnumShape shape) {
  if (shape.is_bitmask) return fmt::format("{:#x}", value);
  const auto number = static_cast<std::int64_t>(value);
  return number == INT64_MIN ? "INT64_MIN" : std::to_string(number);
}

}  // namespace

bool has_enum_type(const dialect::Field& field) {
  return field.enumeration != nullptr && !field.is_real() && !field.is_text();
}

std::string write_enum(const dialect::Enum& enumeration, const std::string& name,
                       const dialect::Dialect& dialect) {
  const EnumShape shape = shape_of(enumeration, dialect);
  Scope scope;
  std::set<std::uint64_t> values;
  std::string entries;
  std::string cases;
  for (const dialect::EnumEntry& entry : enumeration.entries) {
    const std::string identifier = scope.claim(entry_identifier(entry));
    entries += fmt::format("  {} = {},\n", identifier, literal_of(entry.value, shape));
    if (!values.insert(entry.value).second) continue;
    cases += fmt::format("    case {}::{}: return \"{}\";\n", name, identifier, entry.name);
  }

  const std::string integer =
      fmt::format("::std::{}int{}_t", shape.is_signed ? "" : "u", shape.bits);
  const auto fill = [&](std::string_view pattern, char sign = ' ') {
    return fmt::format(fmt::runtime(pattern), fmt::arg("xml_name", enumeration.name),
                       fmt::arg("name", name), fmt::arg("integer", integer), fmt::arg("sign", sign),
                       fmt::arg("entries", entries), fmt::arg("cases", cases));
  };
  std::string text = fill(enum_text);
  if (!shape.is_bitmask) return text;
  for (const char sign : {'|', '&', '^'}) text += fill(binary_operator_text, sign);
  return text + fill(flag_test_text);
}

}  // namespace mavloom::generator
