#pragma once

#include <map>
#include <string>
#include <string_view>

#include "mavloom/dialect/dialect.hpp"

namespace mavloom::generator {

/// How every generated file begins.
inline constexpr std::string_view banner = "// Written by mavloom-generate. Do not edit.\n";

struct CppOptions {
  std::string name_space;       ///< The namespace of the messages and enums.
  std::string folder;           ///< Headers are `<folder/messages/attitude.hpp>`.
  std::string table_namespace;  ///< The namespace of the `wire::MessageTable` function.
  std::string table_function;
};

/// The content of each file, by its path below the include folder.
using CppFiles = std::map<std::string, std::string>;

CppFiles write_cpp(const dialect::Dialect& dialect, const CppOptions& options);

/// A header and the type that it defines.
struct CppType {
  std::string name;
  std::string header;
};

/// The C++ spelling of a field's type, such as "::std::uint8_t" or "float".
std::string cpp_type_of(dialect::FieldType type);

/// Whether a field gets its enum's type in C++. A field of floats or characters does not.
bool has_enum_type(const dialect::Field& field);

/// The definition of an enum and its functions. It is wide enough for every field in `dialect`.
std::string write_enum(const dialect::Enum& enumeration, const std::string& name,
                       const dialect::Dialect& dialect);

using EnumTypes = std::map<const dialect::Enum*, CppType>;

/// The definition of a message's struct.
std::string write_message(const dialect::Message& message, const std::string& name,
                          const EnumTypes& enums);

/// A `wire::MessageSpec` in braces.
std::string write_spec(const wire::MessageSpec& spec);

}  // namespace mavloom::generator
