#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "export/text_buffer.hpp"
#include "mavloom/log/record.hpp"
#include "mavloom/log/record_values.hpp"

namespace mavloom::exports {

enum class ValueStyle : std::uint8_t { text, json, csv };

/// Text is quoted and escaped, so that no terminal, JSON parser or spreadsheet acts on it.
void put_value(TextBuffer& buffer, const log::Value& value, ValueStyle style);

/// Prints the values of one type's records. The text between the values is the same for every
/// record, so it is put together only once.
class FieldPrinter {
 public:
  explicit FieldPrinter(ValueStyle style) : style_(style) {}

  /// Every field: ` a=1 b=[2,3]` as text, and `"a":1,"b":[2,3]` as JSON.
  FieldPrinter(const log::RecordType& type, ValueStyle style);

  /// These two append fixed text, or a value, to what `print` prints.
  void add(std::string_view text) { ending_ += text; }
  void add(log::Element element);

  void print(TextBuffer& buffer, const log::Record& record);

 private:
  struct Step {
    std::string before;
    log::Element element;
  };

  ValueStyle style_;
  std::vector<Step> steps_;
  std::string ending_;
  log::RecordValues values_;
};

}  // namespace mavloom::exports
