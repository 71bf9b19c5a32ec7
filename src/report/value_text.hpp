#pragma once

#include <optional>
#include <string>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::report {

/// A number in its shortest exact form, or a text in quotes with its control characters spelt out.
std::string value_text(const log::Value& value);

/// The same, with an array's elements in brackets.
std::string field_text(const log::Record& record, const log::Field& field);

/// Writes the member "source", which is null if the log names no senders.
void write_source(base::JsonWriter& json, std::optional<wire::Address> source);

}  // namespace mavloom::report
