#pragma once

#include <span>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Makes a binary payload of `type.size` bytes from a value for each element of its fields.
Result<std::string> encode_payload(const RecordType& type, std::span<const Value> values);

template <class Number>
void append_number(std::string& out, Number number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace mavloom::log
