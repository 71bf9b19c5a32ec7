#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

// Bytes as Python's `str`. Both need the GIL.

namespace mavloom::python {

/// Text from a log or a vehicle may be any bytes. What is not UTF-8 becomes U+FFFD.
nanobind::str text_of(std::string_view bytes);

/// A path as `os.fsdecode` gives it, so that it opens the same file again.
nanobind::str name_of_file(std::string_view path);

}  // namespace mavloom::python
