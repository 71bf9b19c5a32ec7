#pragma once

#include <memory>

#include "log/parser.hpp"
#include "log/type_store.hpp"

namespace mavloom::log::dataflash {

/// Whether these bytes hold a binary FMT record, or begin as one does.
bool looks_like_binary(wire::Bytes file);

/// Whether they hold an FMT line.
bool looks_like_text(wire::Bytes file);

/// Whether they are UTF-16 of over 1 GiB, which would take too much memory.
bool is_too_much_utf16(wire::Bytes file);

std::unique_ptr<Parser> make_binary_parser(wire::Bytes file, TypeStore& store);
std::unique_ptr<Parser> make_text_parser(wire::Bytes file, TypeStore& store);

}  // namespace mavloom::log::dataflash
