#pragma once

#include <cstdint>

#include "mavloom/log/type_tables.hpp"

// Tables through Apache Arrow's C data and stream interfaces, without a copy and without linking
// Arrow. The specification fixes the three structures and their guards, so that this header can
// stand beside Arrow's own.

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

#endif
}
// NOLINTEND(readability-identifier-naming)

namespace mavloom::exports {

// The caller must call the `release` of each result once. Any thread may, and the result needs
// neither its table nor its log meanwhile.

/// A struct of the table's places, and then its fields. Text is a large string, and an array a list
/// of fixed size. A column's unit is its metadata "unit", and the table's name the struct's "type".
ArrowSchema to_arrow_schema(const log::TypeTable& table);

/// All rows as one struct array, which shares the table's memory. A missing value is null.
ArrowArray to_arrow_array(const log::TypeTable& table);

/// A stream of that one array.
ArrowArrayStream to_arrow_stream(log::TypeTable table);

}  // namespace mavloom::exports
