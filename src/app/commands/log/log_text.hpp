#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/reader.hpp"

// How the log commands spell times, values and places.

namespace mavloom::app {

/// "2021-09-28T15:46:09.790000Z".
std::string utc_text(std::int64_t unix_us);

/// A time on a log's own clock: a date if it is one, or seconds. "-" if there is none.
std::string log_time_text(std::optional<std::int64_t> time_us);

/// A number in its shortest exact form. A real one never looks like an integer.
void append_number_text(std::string& out, const log::Value& number);

/// For a person, and safe in a terminal: 0.25, [1,2] or "text".
void append_field_text(std::string& out, const log::Record& record, const log::Field& field);

void write_field_json(base::JsonWriter& json, const log::Record& record, const log::Field& field);

/// The members "offset", "length", "time_us", "source" and "epoch".
void write_place_json(base::JsonWriter& json, const log::Place& place);

/// Those, and "boot_us" and "utc_us".
void write_record_place_json(base::JsonWriter& json, const log::Record& record);

void write_source_json(base::JsonWriter& json, std::string_view key,
                       std::optional<wire::Address> source);

}  // namespace mavloom::app
