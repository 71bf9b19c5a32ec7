#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mavloom/base/file_format.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// What the first bytes say that the file is. It is empty too if they cannot be read.
std::optional<base::FileFormat> identify_start(ByteSource& file);

/// The format of a log that is not packed. It is empty for any other file, and if the source
/// fails.
std::optional<Format> detect_format(ByteSource& file, const wire::MessageTable& messages);

/// Says what a file is, given that it is not `wanted`: "it is a PDF document, not a flight log".
std::string explain_other_format(ByteSource& file, std::string_view wanted);

}  // namespace mavloom::log
