#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/reader.hpp"

// How every export spells times, values and places, for writing a format of your own in the same
// way.

namespace mavloom::exports {

/// Microseconds since 1970 as "2021-09-28T15:46:09.790000Z".
std::string utc_text(std::int64_t unix_us);

/// A time on a log's own clock: a date if it is one, or seconds. "-" if there is none.
std::string log_time_text(std::optional<std::int64_t> time_us);

/// A number in its shortest exact form. A real one never looks like an integer.
std::string number_text(const log::Value& number);

/// A field for a person, and safe in a terminal: 0.25, [1,2] or "text".
std::string field_text(const log::Record& record, const log::RecordField& field);

/// A field as one JSON value: a number, a string or an array.
void write_field_json(base::JsonWriter& json, const log::Record& record,
                      const log::RecordField& field);

/// The members "offset", "length", "time_us", "source" and "epoch".
void write_place_json(base::JsonWriter& json, const log::RecordPlace& place);

/// The members of `write_place_json`, then "boot_us", "utc_us" and, only if it is so, "doubtful".
void write_record_place_json(base::JsonWriter& json, const log::Record& record);

/// A member whose value is "SYSTEM/COMPONENT", or null.
void write_source_json(base::JsonWriter& json, std::string_view key,
                       std::optional<wire::Address> source);

}  // namespace mavloom::exports
