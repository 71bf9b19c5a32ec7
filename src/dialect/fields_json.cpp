#include "dialect/fields_json.hpp"

namespace mavloom::dialect {

void write_field(base::JsonWriter& json, const Field& field, Field::Payload payload) {
  if (field.is_text()) {
    json.value(field.text(payload));
    return;
  }
  if (field.is_array()) json.begin_array();
  for (std::size_t i = 0; i < field.count(); ++i) {
    if (field.type == FieldType::float32) {
      json.value(static_cast<float>(field.number(payload, i)));
    } else if (field.type == FieldType::float64) {
      json.value(field.number(payload, i));
    } else if (field.is_signed_integer()) {
      json.value(field.integer(payload, i));
    } else {
      json.value(field.bits(payload, i));
    }
  }
  if (field.is_array()) json.end_array();
}

void write_fields(base::JsonWriter& json, const Message& message, Field::Payload payload) {
  json.begin_object();
  for (const Field& field : message.fields) write_field(json.key(field.name), field, payload);
  json.end_object();
}

}  // namespace mavloom::dialect
