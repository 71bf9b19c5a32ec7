#pragma once

#include <string>
#include <vector>

#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// A part of a header entry, which has no `RecordType` to describe it.
struct HeaderField {
  std::string name;
  ByteRange position;
  std::string text;  ///< The value in words or digits. Text from the log may be any bytes.
  bool is_text = false;
};

/// Takes a ULog's text, parameter, information, format, subscription or dropout apart, in the order
/// of its bytes. Any other entry gives nothing.
std::vector<HeaderField> header_fields(const Entry& entry);

}  // namespace mavloom::log
