#include <fmt/core.h>

#include "mavloom/base/text.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "node/config/link_options.hpp"

namespace mavloom::node {
namespace {

template <class Read>
Result<> read_list(std::string_view text, std::vector<std::uint32_t>& target, Read read) {
  std::vector<std::uint32_t> items;
  // mavlink-router ignores a comment even if no space precedes it.
  for (const std::string_view piece : base::split(text.substr(0, text.find('#')), ',')) {
    if (base::trim(piece).empty()) continue;
    const auto item = read(base::trim(piece));
    if (!item) return fail(item.error());
    items.push_back(static_cast<std::uint32_t>(*item));
  }
  if (items.empty()) return fail(ErrorCode::invalid_argument, "the list is empty");
  target = std::move(items);
  return {};
}

}  // namespace

Result<> OptionValue::to(bool& target) const {
  const std::string word = base::to_lower(text);
  if (const auto number = base::parse_integer(word)) {
    target = *number != 0;
  } else if (word == "true" || word == "on" || word == "yes") {
    target = true;
  } else if (word == "false" || word == "off" || word == "no") {
    target = false;
  } else {
    return fail(ErrorCode::invalid_argument, fmt::format("'{}' is neither true nor false", text));
  }
  return {};
}

Result<> OptionValue::to(std::string& target) const {
  target = text;
  return {};
}

Result<> OptionValue::to_seconds(Duration& target, double min, double max) const {
  return base::number_between(text, min, max).map([&](double s) { target = from_seconds(s); });
}

Result<wire::MessageId> OptionValue::message(std::string_view item) const {
  if (base::parse_integer(item)) {
    return base::integer_between(item, 0, 0xFFFFFF).map([](std::int64_t id) {
      return static_cast<wire::MessageId>(id);
    });
  }
  const auto& names = dialect != nullptr ? *dialect : dialect::Dialect::builtin();
  const dialect::Message* found = names.message(item);
  if (found == nullptr) found = names.message(base::to_upper(item));
  if (found == nullptr)
    return fail(ErrorCode::not_found, fmt::format("no message is named '{}'", item));
  return found->spec.id;
}

Result<> OptionValue::to_messages(std::vector<std::uint32_t>& target) const {
  return read_list(text, target, [this](std::string_view item) { return message(item); });
}

Result<> OptionValue::to_numbers(std::vector<std::uint32_t>& target, std::int64_t min,
                                 std::int64_t max) const {
  return read_list(text, target,
                   [&](std::string_view item) { return base::integer_between(item, min, max); });
}

}  // namespace mavloom::node
