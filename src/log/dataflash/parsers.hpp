#pragma once

#include <memory>

#include "log/format_parser.hpp"
#include "log/type_store.hpp"

namespace mavloom::log::dataflash {

/// Tells whether these bytes hold a binary FMT record, or begin as one does.
bool looks_like_binary(const Window& file);

/// Tells whether `start`, a window on the start of `file`, holds an FMT line.
bool looks_like_text(ByteSource& file, const Window& start);

std::unique_ptr<FormatParser> make_binary_parser(ByteSource& file, TypeStore& store);
std::unique_ptr<FormatParser> make_text_parser(ByteSource& file, TypeStore& store);

}  // namespace mavloom::log::dataflash
