#pragma once

#include <memory>

#include "log/format_parser.hpp"
#include "log/type_store.hpp"

namespace mavloom::log {

std::unique_ptr<FormatParser> make_tlog_parser(ByteSource& file, const dialect::Dialect& dialect,
                                               TypeStore& store);

/// Reads a capture of frames without stamps.
std::unique_ptr<FormatParser> make_raw_parser(ByteSource& file, const dialect::Dialect& dialect,
                                              TypeStore& store);

}  // namespace mavloom::log
