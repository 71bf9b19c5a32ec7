#include "mavloom/log/record.hpp"

#include <array>
#include <functional>

#include "log/bytes.hpp"
#include "log/dataflash/cells.hpp"
#include "log/format_parser.hpp"
#include "log/tlog/stamp.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {
namespace {

wire::Bytes part_of(wire::Bytes payload, std::size_t offset, std::size_t size) {
  const wire::Bytes rest = payload.subspan(std::min(offset, payload.size()));
  return rest.first(std::min(size, rest.size()));
}

[[gnu::noinline]] std::uint64_t wide_instance(const Record& record, const RecordField& field) {
  const Value held = record.value(field);
  if (held.is_text()) return std::hash<std::string_view>()(held.text());
  return static_cast<std::uint64_t>(held.integer());
}

}  // namespace

void give_own_memory(Record& record) {
  const wire::Bytes bytes = record.bytes;
  const wire::Bytes payload = record.payload;
  // A field's position is found from where the payload lies in the bytes, unless it is narrowed.
  const bool is_inside =
      std::less_equal()(bytes.data(), payload.data()) &&
      std::less_equal()(payload.data() + payload.size(), bytes.data() + bytes.size());
  const std::size_t payload_start = is_inside ? payload.data() - bytes.data() : bytes.size();
  const auto copy =
      std::make_shared<std::uint8_t[]>(bytes.size() + (is_inside ? 0 : payload.size()));
  std::ranges::copy(bytes, copy.get());
  if (!is_inside) std::ranges::copy(payload, copy.get() + payload_start);
  record.bytes = {copy.get(), bytes.size()};
  record.payload = {copy.get() + payload_start, payload.size()};
  record.memory = copy;
}

std::string Element::name() const {
  return field->is_array ? field->name + '[' + std::to_string(index) + ']' : field->name;
}

const RecordField* RecordType::field(std::string_view field_name) const {
  for (const RecordField& candidate : fields) {
    if (candidate.name == field_name) return &candidate;
  }
  return nullptr;
}

std::optional<Element> RecordType::element(std::string_view element_name) const {
  if (const RecordField* found = field(element_name); found != nullptr && !found->is_array) {
    return Element{found, 0};
  }
  const std::size_t bracket = element_name.rfind('[');
  if (bracket == std::string_view::npos || !element_name.ends_with(']')) return std::nullopt;
  const RecordField* array = field(element_name.substr(0, bracket));
  const auto number =
      base::parse_integer(element_name.substr(bracket + 1, element_name.size() - bracket - 2));
  if (array == nullptr || !array->is_array || !number || *number < 0 || *number >= array->count) {
    return std::nullopt;
  }
  return Element{array, static_cast<std::size_t>(*number)};
}

Value Record::value(const RecordField& field, std::size_t index) const {
  if (type->encoding != RecordType::Encoding::binary) {
    return parse_cell(field, find_cell(*type, as_text(payload), field), index);
  }
  if (field.is_text()) return until_nul(as_text(part_of(payload, field.offset, field.count)));
  const std::size_t size = size_of(field.type);
  const wire::Bytes stored =
      index < field.count ? part_of(payload, field.offset + index * size, size) : wire::Bytes();
  if (stored.size() == size) return decode_number(field.type, stored.data(), field.divisor);
  std::array<std::uint8_t, sizeof(double)> filled{};
  std::copy(stored.begin(), stored.end(), filled.begin());
  return decode_number(field.type, filled.data(), field.divisor);
}

std::optional<Value> Record::value(std::string_view element_name) const {
  const auto found = type->element(element_name);
  if (!found) return std::nullopt;
  return value(*found->field, found->index);
}

ByteRange Record::position(const RecordField& field) const {
  if (type->encoding == RecordType::Encoding::binary) {
    const wire::Bytes stored = part_of(payload, field.offset, field.size());
    return {offset + static_cast<std::uint64_t>(stored.data() - bytes.data()), stored.size()};
  }
  // A line's payload ends where the record does, but may lie in a narrowed copy of the file.
  const std::size_t width = type->encoding == RecordType::Encoding::utf16_text ? 2 : 1;
  const std::string_view line = as_text(payload);
  const std::string_view cell = find_cell(*type, line, field);
  const auto before_end = static_cast<std::size_t>(line.data() + line.size() - cell.data());
  return {range().end() - before_end * width, cell.size() * width};
}

std::uint64_t Record::instance() const {
  if (type->instance_field == nullptr) return type->multi_id;
  const RecordField& field = *type->instance_field;
  if (type->encoding == RecordType::Encoding::binary && field.type == StoredType::uint8) {
    return field.offset < payload.size() ? payload[field.offset] : 0;
  }
  return wide_instance(*this, field);
}

std::optional<wire::Frame> Record::frame() const {
  if (type->message == nullptr) return std::nullopt;
  return wire::Frame(&bytes[time_us ? stamp_size : 0], &type->message->spec);
}

}  // namespace mavloom::log
