#include <fmt/core.h>

#include "dialect/xml_reader.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::dialect {

tl::unexpected<Error> fail_at(Place place, std::string_view cause) {
  return fail(ErrorCode::invalid_data,
              base::printable(fmt::format("{}:{}: {}", place.file, place.line, cause)));
}

Result<> Claims::add(const Message& message, Place place) {
  const MessageClaim claim{message.name, message.spec, place};
  if (const auto [found, is_new] = ids_.emplace(message.spec.id, claim); !is_new) {
    const MessageClaim& first = found->second;
    if (first.place.file != place.file && first.name == claim.name && first.spec == claim.spec) {
      return {};
    }
    return fail_at(place, fmt::format("duplicate id {}: {} clashes with {} at {}:{}", claim.spec.id,
                                      claim.name, first.name, first.place.file, first.place.line));
  }
  if (const auto [found, is_new] = names_.emplace(message.name, claim); !is_new) {
    const Place first = found->second.place;
    return fail_at(place, fmt::format("duplicate message name {}, first defined at {}:{}",
                                      claim.name, first.file, first.line));
  }
  if (ids_.size() > max_user_messages) {
    return fail_at(place, fmt::format("more than {} messages", max_user_messages));
  }
  return {};
}

Result<> Claims::add(const Enum& enumeration, const EnumEntry& entry, Place place) {
  EnumClaims& claims = enums_[enumeration.name];
  if (entry.value <= INT64_MAX) claims.highest = std::max(claims.highest, entry.value);
  const auto [found, is_new] = claims.entries.emplace(entry.name, EntryClaim{entry.value, place});
  const EntryClaim& first = found->second;
  if (is_new || (first.place.file != place.file && first.value == entry.value)) return {};
  return fail_at(place,
                 fmt::format("duplicate entry {} in enum {}, first defined at {}:{}", entry.name,
                             enumeration.name, first.place.file, first.place.line));
}

}  // namespace mavloom::dialect
