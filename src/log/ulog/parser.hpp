#pragma once

#include <memory>

#include "log/parser.hpp"
#include "log/type_store.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::log::ulog {

/// Whether these bytes begin as a ULog does, or hold one of its formats.
bool looks_like_ulog(const Window& file);

/// Fails if the log says that it needs a newer reader.
Result<std::unique_ptr<Parser>> make_parser(ByteSource& file, TypeStore& store);

/// The letter of a header entry, or NUL if it is the file's own header. Its payload is the body.
char letter_of(const Entry& entry);

}  // namespace mavloom::log::ulog
