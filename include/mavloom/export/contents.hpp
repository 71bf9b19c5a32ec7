#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/events.hpp"
#include "mavloom/log/reader.hpp"

// Single things from a log, as JSON or for a person. JSON is one object on one line, without the
// line's end. Text is whole lines, and is safe to show in a terminal.

namespace mavloom::exports {

std::string to_json(const log::TextOrEvent& text);

/// "OFFSET TIME [SOURCE] [SEVERITY:] TEXT".
std::string to_text(const log::TextOrEvent& text);

std::string to_json(const log::Information& item);

/// "KEY: VALUE", once for each line of the value.
std::string to_text(const log::Information& item);

std::string to_json(const log::LoggedParameter& parameter);

/// "OFFSET TIME NAME PREVIOUS -> VALUE". A first value has no "PREVIOUS ->".
std::string to_text(const log::LoggedParameter& parameter);

/// "NAME,VALUE", as a line of a parameter file. It fails for a name that such a file would read as
/// something else, or that a spreadsheet would take for a formula.
Result<std::string> to_parameter_line(const log::LoggedParameter& parameter);

/// A record's values, with the bytes, unit and multiplier of each; or what a header or damage is.
/// The entry's bytes follow in hexadecimal: all of a record, but only the start of a long damage.
std::string to_json(const log::Entry& entry);

/// The same as rows of bytes, each beside its meaning. The row that holds the file's byte at
/// `marked_offset` begins with `>`.
std::string to_text(const log::Entry& entry,
                    std::optional<std::uint64_t> marked_offset = std::nullopt);

}  // namespace mavloom::exports
