#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/dialect/dialect.hpp"

namespace mavloom::dialect {

/// What one dialect file says, before it is merged with the others.
struct DefinitionFile {
  std::string_view name;
  bool is_builtin = false;
  std::vector<std::string_view> includes;
  std::vector<Enum> enums;
  std::vector<Message> messages;
};

/// Owns the text that definitions refer to. Moving it leaves the text where it is.
using TextStore = std::deque<std::string>;

struct Definitions {
  std::vector<DefinitionFile> files;  ///< Each after those that it includes.
  std::vector<std::string> xml_paths;
  TextStore text;
};

/// Sets a field's type and array length from a spelling such as "uint16_t[10]".
Result<> parse_field_type(std::string_view spelling, Field& field);
std::string field_type_spelling(const Field& field);

/// Works out the fields' offsets, and all of the spec but its id.
Result<> lay_out(Message& message);

/// The number that "UINT16_MAX", "[NaN]" or the name of an entry of the field's enum stands for.
std::optional<double> resolve_invalid(const Field& field);

/// Joins the parts of each enum and sorts them by name. Empties the files' enums.
std::vector<Enum> merge_enums(std::vector<DefinitionFile>& files);

/// The messages that no user's file replaces, sorted by id. Empties the files' messages.
std::vector<Message> merge_messages(std::vector<DefinitionFile>& files);

}  // namespace mavloom::dialect
