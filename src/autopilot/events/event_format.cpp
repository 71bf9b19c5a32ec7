#include "autopilot/events/event_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "mavloom/autopilot/event_catalogue.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

constexpr std::size_t max_event_text_bytes = EventCatalogue::max_text_bytes;

// Takes a number from the start of `text`.
std::optional<std::size_t> take_leading_number(std::string_view& text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

std::string event_integer_text(EventNumberType type, std::uint64_t value) {
  return type.kind == EventNumberType::Kind::signed_integer
             ? std::to_string(static_cast<std::int64_t>(value))
             : std::to_string(value);
}

class EventTextWriter {
 public:
  EventTextWriter(std::span<const EventArgument> arguments, std::span<const std::uint8_t> bytes,
                  std::string_view profile)
      : arguments_(arguments), bytes_(bytes), profile_(profile) {}

  // Tags of one kind do not nest, so this calls itself at most once for each kind.
  void write(std::string_view pattern) {
    while (!pattern.empty() && out.size() <= max_event_text_bytes) {
      if (pattern.front() == '{' && write_argument(pattern)) continue;
      if (pattern.front() == '<' && write_tag(pattern)) continue;
      if (pattern.front() == '\\' && pattern.size() > 1) pattern.remove_prefix(1);
      out += pattern.front();
      pattern.remove_prefix(1);
    }
  }

  std::string out;

 private:
  bool write_argument(std::string_view& pattern) {
    constexpr std::size_t max_decimals = 20;
    const std::size_t end = pattern.find('}');
    if (end == std::string_view::npos) return false;
    std::string_view rest = pattern.substr(1, end - 1);
    const std::size_t position = take_leading_number(rest).value_or(0);
    if (position == 0 || position > arguments_.size()) return false;
    std::optional<std::size_t> decimals;
    if (rest.starts_with(':')) rest.remove_prefix(1);
    if (rest.starts_with('.')) {
      rest.remove_prefix(1);
      decimals = std::min(take_leading_number(rest).value_or(0), max_decimals);
    }
    // "m_v" is a height, which a station may show in another unit than a distance.
    write_value(arguments_[position - 1], decimals, rest == "m_v" ? "m" : rest);
    pattern.remove_prefix(end + 1);
    return true;
  }

  void write_value(const EventArgument& argument, std::optional<std::size_t> decimals,
                   std::string_view unit) {
    const std::uint64_t value = argument.value_in(bytes_);
    if (argument.enumeration != nullptr) {
      out += argument.enumeration->words_for(value);
      return;
    }
    if (argument.type.kind == EventNumberType::Kind::real) {
      const auto real = std::bit_cast<float>(static_cast<std::uint32_t>(value));
      out += decimals ? fmt::format("{:.{}f}", real, *decimals) : fmt::format("{:g}", real);
    } else {
      out += event_integer_text(argument.type, value);
    }
    if (!unit.empty()) out.append(" ").append(unit);
  }

  bool write_tag(std::string_view& pattern) {
    const std::size_t head_end = pattern.find('>');
    if (head_end == std::string_view::npos) return false;
    const std::string_view head = pattern.substr(1, head_end - 1);
    const std::string_view name = head.substr(0, head.find(' '));
    const std::string closing = fmt::format("</{}>", name);
    const std::size_t content_end = pattern.find(closing, head_end);
    if (content_end == std::string_view::npos) return false;
    const std::string_view content = pattern.substr(head_end + 1, content_end - head_end - 1);
    pattern.remove_prefix(content_end + closing.size());

    if (name == "param") {
      out += content;
    } else if (name == "a") {
      const std::string_view address = attribute(head, " href=\"");
      write(content);
      if (!address.empty() && address != content) out += fmt::format(" ({})", address);
    } else if (name == "profile") {
      const std::string_view wanted = attribute(head, " name=\"");
      const bool applies = wanted.starts_with('!') ? wanted.substr(1) != profile_
                                                   : wanted.empty() || wanted == profile_;
      if (applies) write(content);
    }
    return true;
  }

  static std::string_view attribute(std::string_view head, std::string_view opening) {
    const std::size_t start = head.find(opening);
    if (start == std::string_view::npos) return {};
    head.remove_prefix(start + opening.size());
    return head.substr(0, head.find('"'));
  }

  std::span<const EventArgument> arguments_;
  std::span<const std::uint8_t> bytes_;
  std::string_view profile_;
};

}  // namespace

std::optional<EventNumberType> EventNumberType::named(std::string_view name) {
  if (name == "float") return EventNumberType{Kind::real, sizeof(float)};
  const bool is_unsigned = name.starts_with('u');
  if (is_unsigned) name.remove_prefix(1);
  for (const std::size_t size : {1U, 2U, 4U, 8U}) {
    if (name == fmt::format("int{}_t", 8 * size))
      return EventNumberType{is_unsigned ? Kind::unsigned_integer : Kind::signed_integer, size};
  }
  return std::nullopt;
}

std::string EventEnum::words_for(std::uint64_t value) const {
  const auto words_of_entry = [&](std::uint64_t entry) {
    const auto found = words.find(entry);
    return found != words.end() ? found->second
                                : fmt::format("(unknown: {})", event_integer_text(type, entry));
  };
  if (!is_bitfield) return words_of_entry(value);
  std::string text;
  for (std::size_t place = 0; place < 8 * type.size; ++place) {
    const std::uint64_t bit = std::uint64_t{1} << place;
    if ((value & bit) == 0) continue;
    if (!text.empty()) text += separator;
    text += words_of_entry(bit);
  }
  return text;
}

std::uint64_t EventArgument::value_in(std::span<const std::uint8_t> bytes) const {
  if (offset + type.size > bytes.size()) return 0;
  const bool is_negative =
      type.kind == EventNumberType::Kind::signed_integer && bytes[offset + type.size - 1] >= 0x80;
  std::uint64_t value = is_negative ? UINT64_MAX : 0;
  for (std::size_t at = offset + type.size; at > offset; --at) value = value << 8U | bytes[at - 1];
  return value;
}

std::string format_event_text(std::string_view pattern, std::span<const EventArgument> arguments,
                              std::span<const std::uint8_t> bytes, std::string_view profile) {
  constexpr std::string_view cut_mark = "[...]";
  EventTextWriter writer(arguments, bytes, profile);
  writer.write(pattern);
  if (writer.out.size() > max_event_text_bytes) {
    writer.out.resize(max_event_text_bytes - cut_mark.size());
    writer.out += cut_mark;
  }
  return std::string(base::trim(writer.out));
}

}  // namespace mavloom::autopilot
