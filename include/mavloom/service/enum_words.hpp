#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "mavloom/base/text.hpp"

namespace mavloom::service {

/// An enum's value in plain words: "temporarily rejected" for MAV_RESULT_TEMPORARILY_REJECTED.
template <class Enum>
std::string in_words(Enum value, std::string_view prefix) {
  const std::string_view name = name_of(value);
  if (!name.starts_with(prefix)) return "code " + std::to_string(static_cast<unsigned>(value));
  std::string words = base::to_lower(name.substr(prefix.size()));
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

}  // namespace mavloom::service
