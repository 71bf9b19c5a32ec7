#pragma once

#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::reports {

/// The parts of an entry that must not be shown.
struct Omissions {
  std::vector<const log::RecordField*> fields;
  std::vector<log::ByteRange> bytes;  ///< They are written as zeros, and listed as "left_out".
};

/// Writes a record, header or damage as its bytes, with the range and text of each field.
void write_entry(base::JsonWriter& json, const log::Entry& entry, const Omissions& omissions = {});

}  // namespace mavloom::reports
