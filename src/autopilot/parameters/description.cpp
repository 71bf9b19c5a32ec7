#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

// A whole number stays exact, since PX4's integers travel as their 32 bits.
double as_it_travels(double value) {
  if (value == std::trunc(value) || !(std::abs(value) < std::numeric_limits<float>::max()))
    return value;
  return static_cast<float>(value);
}

const NamedValue* find_named_value(const std::vector<NamedValue>& values, double value) {
  const auto found = std::ranges::find_if(values, [&](const NamedValue& each) {
    return as_it_travels(each.value) == as_it_travels(value);
  });
  return found == values.end() ? nullptr : &*found;
}

std::string without_word_breaks(std::string_view name) {
  std::string plain = base::to_lower(name);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return plain;
}

Result<double> find_value_by_name(const std::vector<NamedValue>& choices, std::string_view text) {
  // The exact spelling comes first, since a hyphen may be all that tells two names apart.
  for (const auto spelt : {base::to_lower, without_word_breaks}) {
    std::optional<double> found;
    for (const NamedValue& each : choices) {
      if (text.empty() || spelt(each.name) != spelt(text)) continue;
      if (found && found != each.value) {
        return fail(ErrorCode::invalid_argument,
                    fmt::format("'{}' is the name of both {} and {}; give the number", text, *found,
                                each.value));
      }
      found = each.value;
    }
    if (found) return *found;
  }
  std::string names;
  for (const NamedValue& each : choices) names += (names.empty() ? "" : ", ") + each.name;
  return fail(ErrorCode::not_found,
              names.empty() ? fmt::format("'{}' is not a number", text)
                            : fmt::format("'{}' is neither a number nor one of: {}", text, names));
}

}  // namespace

bool ParameterDescription::allows(double value) const {
  const double sent = as_it_travels(value);
  if (find_named_value(values, value) != nullptr) return true;
  if (default_value && as_it_travels(*default_value) == sent) return true;
  return !has_only_named_values && (!min || sent >= as_it_travels(*min)) &&
         (!max || sent <= as_it_travels(*max));
}

std::string ParameterDescription::range_text() const {
  std::string text;
  if (has_only_named_values) {
    for (const NamedValue& each : values)
      text += fmt::format("{}{}", text.empty() ? "one of " : ", ", each.value);
  } else if (min && max) {
    text = fmt::format("{} to {}", *min, *max);
  } else if (min || max) {
    text = min ? fmt::format("at least {}", *min) : fmt::format("at most {}", max.value_or(0));
  }
  return text.empty() || unit.empty() ? text : text + ' ' + unit;
}

std::string ParameterDescription::meaning_of(double value) const {
  if (const NamedValue* named = find_named_value(values, value)) return named->name;
  const bool is_mask = value == std::trunc(value) && value >= INT32_MIN && value <= UINT32_MAX;
  if (!is_mask) return {};
  const auto mask = static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
  std::string text;
  for (const NamedBit& each : bits) {
    if ((mask >> each.bit & 1U) != 0) text += (text.empty() ? "" : "|") + each.name;
  }
  return text;
}

Result<double> ParameterDescription::value_named(std::string_view text) const {
  std::vector<NamedValue> masks;
  masks.reserve(bits.size());
  for (const NamedBit& each : bits) masks.push_back({std::exp2(each.bit), each.name});
  std::vector<NamedValue> choices = values;
  choices.insert(choices.end(), masks.begin(), masks.end());
  Result<double> result = find_value_by_name(choices, base::trim(text));
  // Each separator is tried alone, since a bit's name may hold one of the others.
  for (const char separator : {'|', ',', '+'}) {
    if (result || masks.empty() || text.find(separator) == std::string_view::npos) continue;
    std::uint32_t mask = 0;
    for (const std::string_view piece : base::split(text, separator)) {
      result = find_value_by_name(masks, base::trim(piece));
      if (!result) break;
      mask |= static_cast<std::uint32_t>(*result);
    }
    if (result) return mask;
  }
  return result;
}

}  // namespace mavloom::autopilot
