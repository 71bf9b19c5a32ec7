#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/log/columns.hpp"

// What names and limits mean, for `Table` and `CompactTable` alike.

namespace mavloom::log {

/// Over all tables of one query.
inline constexpr std::size_t max_columns = 2'000'000;

/// The error of a query that passes `max_tables` or `max_columns`.
Error too_many_tables();

/// The elements that `TableQuery::names` ask for. Returns nothing if the type is not wanted at all.
std::optional<std::vector<Element>> wanted_elements(const RecordType& type,
                                                    const std::vector<std::string>& names);

/// Returns null if none of the columns has that `Element::name`.
template <class AnyColumn>
const AnyColumn* find_column(const RecordType& type, const std::vector<AnyColumn>& columns,
                             std::string_view element_name) {
  const auto element = type.element(element_name);
  if (!element) return nullptr;
  for (const AnyColumn& found : columns) {
    if (found.element.field == element->field && found.element.index == element->index)
      return &found;
  }
  return nullptr;
}

}  // namespace mavloom::log
