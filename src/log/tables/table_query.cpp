#include "log/tables/table_query.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mavloom::log {
namespace {

// Tells whether `name` is `whole`, or a part of it: "q" of "q[0]", or "esc[1]" of "esc[1].rpm".
bool names_part_of(std::string_view name, std::string_view whole) {
  return whole.starts_with(name) &&
         (whole.size() == name.size() || whole[name.size()] == '[' || whole[name.size()] == '.');
}

}  // namespace

Error too_many_tables() {
  return {ErrorCode::limit_exceeded,
          fmt::format("the log would give more than {} tables or {} columns: ask for fewer types",
                      max_tables, max_columns)};
}

std::optional<std::vector<Element>> wanted_elements(const RecordType& type,
                                                    const std::vector<std::string>& names) {
  bool wants_all = names.empty();
  std::vector<std::string_view> parts;
  for (const std::string_view name : names) {
    const std::string_view type_name = name.substr(0, name.find('.'));
    if (type_name != type.name && type_name != type.base_name()) continue;
    wants_all = wants_all || type_name == name;
    if (type_name != name) parts.push_back(name.substr(type_name.size() + 1));
  }
  std::vector<Element> elements;
  for (const RecordField& field : type.fields) {
    for (Element element{&field}; element.index < field.elements(); ++element.index) {
      const auto is_named = [&](std::string_view part) {
        return names_part_of(part, element.name());
      };
      if (wants_all || std::any_of(parts.begin(), parts.end(), is_named))
        elements.push_back(element);
    }
  }
  if (elements.empty() && !wants_all) return std::nullopt;
  return elements;
}

}  // namespace mavloom::log
