#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

// Pieces of dialect files for tests.
namespace mavloom::test {

inline std::string dialect_xml(std::string_view body) {
  return fmt::format("<mavlink>\n{}\n</mavlink>\n", body);
}

inline std::string include_xml(std::string_view name) {
  return fmt::format("<include>{}</include>", name);
}

inline std::string message_xml(long id, std::string_view name,
                               std::string_view fields = "<field type='uint8_t' name='a'/>") {
  return fmt::format("<messages><message id='{}' name='{}'>{}</message></messages>", id, name,
                     fields);
}

inline std::string enum_xml(std::string_view name, std::string_view entries) {
  return fmt::format("<enums><enum name='{}'>{}</enum></enums>", name, entries);
}

}  // namespace mavloom::test
