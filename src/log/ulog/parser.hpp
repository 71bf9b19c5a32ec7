#pragma once

#include <memory>

#include "log/format_parser.hpp"
#include "log/type_store.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::log::ulog {

/// Tells whether these bytes begin as a ULog does, or hold one of its formats.
bool looks_like_ulog(const Window& file);

/// Fails if the log says that it needs a newer reader.
Result<std::unique_ptr<FormatParser>> make_parser(ByteSource& file, TypeStore& store);

/// Returns the letter of a header entry, or NUL for the file's own header. The entry's payload is
/// the message's body.
char letter_of(const Entry& entry);

}  // namespace mavloom::log::ulog
