#include "mavloom/dialect/enum.hpp"

#include <fmt/core.h>

#include "mavloom/base/text.hpp"

namespace mavloom::dialect {

const EnumEntry* Enum::find(std::uint64_t value) const {
  for (const EnumEntry& entry : entries) {
    if (entry.value == value) return &entry;
  }
  return nullptr;
}

const EnumEntry* Enum::find(std::string_view entry_name) const {
  for (const auto spelling : {&EnumEntry::name, &EnumEntry::short_name}) {
    for (const EnumEntry& entry : entries) {
      if (base::equal_ignoring_case(entry.*spelling, entry_name)) return &entry;
    }
  }
  return nullptr;
}

std::string Enum::value_text(std::uint64_t value) const {
  if (const EnumEntry* entry = find(value)) return std::string(entry->short_name);
  return std::to_string(static_cast<std::int64_t>(value));
}

std::string Enum::flags_text(std::uint64_t value) const {
  if (value == 0) return value_text(value);
  std::string text;
  for (const EnumEntry& entry : entries) {
    if (entry.value == 0 || (value & entry.value) != entry.value) continue;
    value &= ~entry.value;
    text.append(entry.short_name).append(value != 0 ? "|" : "");
  }
  if (value != 0) text += fmt::format("{:#x}", value);
  return text;
}

}  // namespace mavloom::dialect
