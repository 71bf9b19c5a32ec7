#include <fmt/core.h>

#include "dialect/xml_reader.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::dialect {

tl::unexpected<Error> fail_at(SourceLine place, std::string_view cause) {
  return fail(ErrorCode::invalid_data,
              base::printable(fmt::format("{}:{}: {}", place.file, place.line, cause)));
}

Result<> ClashChecker::add(const Message& message, SourceLine place) {
  const SeenMessage seen{message.name, message.spec, place};
  if (const auto [found, is_new] = ids_.emplace(message.spec.id, seen); !is_new) {
    const SeenMessage& first = found->second;
    if (first.place.file != place.file && first.name == seen.name && first.spec == seen.spec) {
      return {};
    }
    return fail_at(place, fmt::format("duplicate id {}: {} clashes with {} at {}:{}", seen.spec.id,
                                      seen.name, first.name, first.place.file, first.place.line));
  }
  if (const auto [found, is_new] = names_.emplace(message.name, seen); !is_new) {
    const SourceLine first = found->second.place;
    return fail_at(place, fmt::format("duplicate message name {}, first defined at {}:{}",
                                      seen.name, first.file, first.line));
  }
  if (ids_.size() > max_user_messages) {
    return fail_at(place, fmt::format("more than {} messages", max_user_messages));
  }
  return {};
}

Result<> ClashChecker::add(const Enum& enumeration, const EnumEntry& entry, SourceLine place) {
  SeenEnum& seen = enums_[enumeration.name];
  if (entry.value <= INT64_MAX) seen.highest = std::max(seen.highest, entry.value);
  const auto [found, is_new] = seen.entries.emplace(entry.name, SeenEntry{entry.value, place});
  const SeenEntry& first = found->second;
  if (is_new || (first.place.file != place.file && first.value == entry.value)) return {};
  return fail_at(place,
                 fmt::format("duplicate entry {} in enum {}, first defined at {}:{}", entry.name,
                             enumeration.name, first.place.file, first.place.line));
}

}  // namespace mavloom::dialect
