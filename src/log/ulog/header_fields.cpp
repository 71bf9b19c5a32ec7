#include "mavloom/log/header_fields.hpp"

#include <fmt/core.h>

#include <cstddef>
#include <string_view>
#include <utility>
#include <variant>

#include "log/bytes.hpp"
#include "log/ulog/messages.hpp"
#include "mavloom/log/severity.hpp"

namespace mavloom::log {
namespace {

// Takes fields from the body of a well-formed message, one after the other.
class HeaderFieldReader {
 public:
  explicit HeaderFieldReader(const Record& message)
      : rest_(message.payload), offset_(message.offset + ulog::header_size) {}

  void number(std::string_view name, StoredType type) { numbers(name, type, size_of(type)); }

  void numbers(std::string_view name, StoredType type, std::size_t size) {
    std::string text;
    for (std::size_t at = 0; at + size_of(type) <= size; at += size_of(type)) {
      if (at > 0) text += ' ';
      std::visit([&](auto number) { text += fmt::format("{}", number); },
                 decode_number(type, &rest_[at], 1).content());
    }
    take(name, size, std::move(text), false);
  }

  void text(std::string_view name, std::size_t size) {
    take(name, size, std::string(until_nul(as_text(rest_.first(size)))), true);
  }

  void last_text(std::string_view name) { text(name, rest_.size()); }

  // The level is written as a digit or as a number, which have the same low bits.
  void level() { take("level", 1, std::string(severity_name(rest_[0] & 7U).value_or("")), false); }

  void key_and_value(const ulog::KeyValue& pair) {
    const std::size_t key_size = rest_[0];
    number("key length", StoredType::uint8);
    text("key", key_size);
    if (pair.key.type == "char") return last_text("value");
    numbers("value", pair.type, rest_.size());
  }

  std::vector<HeaderField> finish() { return std::move(fields_); }

 private:
  void take(std::string_view name, std::size_t size, std::string text, bool is_text) {
    fields_.push_back({std::string(name), {offset_, size}, std::move(text), is_text});
    rest_ = rest_.subspan(size);
    offset_ += size;
  }

  wire::Bytes rest_;
  std::uint64_t offset_;
  std::vector<HeaderField> fields_;
};

}  // namespace

std::vector<HeaderField> header_fields(const Entry& entry) {
  const Record& message = entry.record;
  if (entry.kind != Entry::Kind::header || message.bytes.size() < ulog::header_size) return {};
  const auto letter = static_cast<char>(message.bytes[ulog::header_size - 1]);
  if (entry.label != ulog::label_of(letter) || !ulog::is_well_formed(letter, message.payload))
    return {};

  HeaderFieldReader read(message);
  switch (letter) {
    case 'L':
    case 'C':
      read.level();
      if (letter == 'C') read.number("tag", StoredType::uint16);
      read.number("timestamp", StoredType::uint64);
      read.last_text("text");
      break;
    case 'M':
    case 'Q':
      read.number(letter == 'M' ? "is continued" : "default types", StoredType::uint8);
      [[fallthrough]];
    case 'I':
    case 'P':
      read.key_and_value(*ulog::parse_key_value(letter, message.payload));
      break;
    case 'F':
      read.last_text("format");
      break;
    case 'A':
      read.number("instance", StoredType::uint8);
      read.number("id", StoredType::uint16);
      read.last_text("topic");
      break;
    case 'R':
      read.number("id", StoredType::uint16);
      break;
    case 'O':
      read.number("milliseconds", StoredType::uint16);
      break;
    default:
      break;
  }
  return read.finish();
}

}  // namespace mavloom::log
