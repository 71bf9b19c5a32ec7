#include <fmt/core.h>

#include "generator/cpp_writer.hpp"
#include "generator/names.hpp"

namespace mavloom::generator {
namespace {

constexpr std::string_view message_text = R"(/// {xml_name}, id {id}.
struct {name} {{
  static constexpr ::mavloom::wire::MessageSpec message_spec{spec};
  static constexpr ::std::string_view message_name = "{xml_name}";

{members}
  static {name} decode(const ::std::uint8_t* wire_bytes) {{
    {name} decoded;
{loads}    return decoded;
  }}

  void encode(::std::uint8_t* wire_bytes) const {{
{stores}  }}

  /// Whether both are sent as the same bytes.
  bool operator==(const {name}& other_message) const {{
    return ::mavloom::wire::detail::same_payload(*this, other_message);
  }}
}};
)";

/// What a sender puts in HEARTBEAT's `mavlink_version`, for MAVLink 1 and 2 alike.
constexpr std::string_view protocol_version = "3";

/// Free text that cannot end a comment, or continue it on the next line.
std::string comment_safe(std::string_view text) {
  std::string safe(text);
  for (char& letter : safe) {
    if (letter < ' ' || letter > '~' || letter == '\\' || letter == '?') letter = '_';
  }
  return safe;
}

std::string member_comment(const dialect::Field& field) {
  std::string notes;
  const auto note = [&](std::string_view label, std::string_view text) {
    notes += fmt::format("{}{}{}", notes.empty() ? "  ///< " : "; ", label, comment_safe(text));
  };
  if (!field.units.empty()) note("", field.units);
  if (!field.invalid_text.empty()) note("invalid: ", field.invalid_text);
  if (field.is_extension) note("", "MAVLink 2 only");
  return notes;
}

std::string member_type(const dialect::Field& field, const EnumTypes& enums) {
  if (field.is_text() && field.is_array()) {
    return fmt::format("::mavloom::wire::FixedText<{}>", field.array_length);
  }
  const std::string element =
      has_enum_type(field) ? enums.at(field.enumeration).name : cpp_type_of(field.type);
  return field.is_array() ? fmt::format("::std::array<{}, {}>", element, field.array_length)
                          : element;
}

}  // namespace

std::string cpp_type_of(dialect::FieldType type) {
  const std::string_view name = type_name(type);
  return fmt::format("{}{}", name.ends_with("_t") ? "::std::" : "", name);
}

std::string write_spec(const wire::MessageSpec& spec) {
  return fmt::format("{{{}, {}, {}, {}, {}, {}, {}, {}}}", spec.id, spec.crc_extra,
                     spec.base_length, spec.full_length, spec.target_system_offset,
                     spec.target_component_offset, spec.instance_offset, spec.instance_length);
}

std::string write_message(const dialect::Message& message, const std::string& name,
                          const EnumTypes& enums) {
  Scope scope{"message_spec", "message_name", "encode",       "decode",
              "wire_bytes",   "decoded",      "other_message"};
  std::string members;
  std::string loads;
  std::string stores;
  for (const dialect::Field& field : message.fields) {
    const std::string member = scope.claim(field_identifier(field.name));
    const std::string wire_type = cpp_type_of(field.type);
    const bool is_version = field.is_protocol_version && !has_enum_type(field);
    members += fmt::format("  {} {}{{{}}};{}\n", member_type(field, enums), member,
                           is_version ? protocol_version : "", member_comment(field));
    loads += fmt::format("    ::mavloom::wire::detail::load<{}>(decoded.{}, wire_bytes + {});\n",
                         wire_type, member, field.offset);
    stores += fmt::format("    ::mavloom::wire::detail::store<{}>({}, wire_bytes + {});\n",
                          wire_type, member, field.offset);
  }
  return fmt::format(fmt::runtime(message_text), fmt::arg("xml_name", message.name),
                     fmt::arg("id", message.spec.id), fmt::arg("name", name),
                     fmt::arg("spec", write_spec(message.spec)), fmt::arg("members", members),
                     fmt::arg("loads", loads), fmt::arg("stores", stores));
}

}  // namespace mavloom::generator
