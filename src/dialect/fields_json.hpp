#pragma once

#include "mavloom/base/json_writer.hpp"
#include "mavloom/dialect/dialect.hpp"

namespace mavloom::dialect {

/// Writes one field's raw value: a number, a list for an array, or a string for characters.
void write_field(base::JsonWriter& json, const Field& field, Field::Payload payload);

/// Writes an object of all the fields, in the XML's order. `payload` may be trimmed.
void write_fields(base::JsonWriter& json, const Message& message, Field::Payload payload);

}  // namespace mavloom::dialect
