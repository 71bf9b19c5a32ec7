#include "export/lines/field_printer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::exports {
namespace {

// Fixed text up to this size is copied with this size, which takes no call and no branch.
constexpr std::size_t short_text_size = 32;

char* copy_fixed_text(char* at, const char* text, std::size_t size) {
  std::memcpy(at, text, short_text_size);
  if (size > short_text_size) std::memcpy(at, text, size);
  return at + size;
}

template <class Number>
Number stored_at(const std::uint8_t* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

}  // namespace

FieldPrinter::FieldPrinter(const log::RecordType& type, ValueStyle style)
    : type_(&type), style_(style), text_(short_text_size, '\0') {}

void FieldPrinter::add(std::string_view text) {
  text_.insert(text_size_, text);
  text_size_ += text.size();
  ending_size_ += text.size();
}

void FieldPrinter::add(log::Element element) {
  const log::RecordField& field = *element.field;
  const bool is_binary = type_->encoding == log::RecordType::Encoding::binary;
  if (is_binary) min_payload_size_ = std::max(min_payload_size_, field.offset + field.size());
  steps_.push_back({.element = element,
                    .text_size = static_cast<std::uint32_t>(std::exchange(ending_size_, 0)),
                    .offset = is_binary ? static_cast<std::uint32_t>(
                                              field.offset + element.index * size_of(field.type))
                                        : 0,
                    .type = is_binary ? field.type : log::StoredType::text,
                    .is_scaled = field.divisor != 1});
}

void FieldPrinter::add_named_fields() {
  for (const log::RecordField& field : type_->fields) {
    if (style_ == ValueStyle::json) {
      std::string key = &field == type_->fields.data() ? "" : ",";
      base::JsonWriter(key).key(field.name);
      add(key);
    } else {
      add(' ' + base::printable(field.name) + '=');
    }
    if (field.is_array) add("[");
    for (log::Element element{&field}; element.index < field.elements(); ++element.index) {
      if (element.index > 0) add(",");
      add(element);
    }
    if (field.is_array) add("]");
  }
}

[[gnu::flatten]] void FieldPrinter::print(TextBuffer& buffer, wire::Bytes payload,
                                          PrintScratch& scratch) const {
  using enum log::StoredType;
  auto& [record, values] = scratch;
  record.type = type_;
  record.payload = payload;
  values.load(record);
  const std::size_t room = text_.size() + steps_.size() * number_room;
  char* at = buffer.room(room);
  const char* fixed = text_.data();
  for (const Step& step : steps_) {
    at = copy_fixed_text(at, fixed, step.text_size);
    fixed += step.text_size;
    const std::uint8_t* stored = payload.data() + step.offset;
    const auto spell_scaled = [&](auto number) {
      if (!step.is_scaled) return spell(at, number);
      return spell_value(at, static_cast<double>(number) / step.element.field->divisor, style_);
    };
    switch (step.type) {
      case uint8:
        at = spell(at, *stored);
        break;
      case int8:
        at = spell(at, stored_at<std::int8_t>(stored));
        break;
      case uint16:
        at = spell_scaled(stored_at<std::uint16_t>(stored));
        break;
      case int16:
        at = spell_scaled(stored_at<std::int16_t>(stored));
        break;
      case uint32:
        at = spell_scaled(stored_at<std::uint32_t>(stored));
        break;
      case int32:
        at = spell_scaled(stored_at<std::int32_t>(stored));
        break;
      case uint64:
        at = spell(at, stored_at<std::uint64_t>(stored));
        break;
      case int64:
        at = spell(at, stored_at<std::int64_t>(stored));
        break;
      case float32:
        at = spell_value(at, stored_at<float>(stored), style_);
        break;
      case float64:
        at = spell_value(at, stored_at<double>(stored), style_);
        break;
      case float16:
      case text:
        buffer.end_at(at);
        append_value(buffer, values.value(*step.element.field, step.element.index), style_);
        at = buffer.room(room);
    }
  }
  buffer.end_at(copy_fixed_text(at, fixed, ending_size_));
}

}  // namespace mavloom::exports
