#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "app/commands/log/text_sink.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::app {

enum class ValueStyle : std::uint8_t { text, json, csv };

/// Text stays text: in a terminal, in JSON, or in a spreadsheet.
void put_value(TextSink& sink, const log::Value& value, ValueStyle style);

/// Prints the values of one type's records. All that stands between them is spelled only once.
class FieldPrinter {
 public:
  explicit FieldPrinter(ValueStyle style) : style_(style) {}

  /// Every field: ` a=1 b=[2,3]` as text, and `"a":1,"b":[2,3]` as JSON.
  FieldPrinter(const log::RecordType& type, ValueStyle style);

  void add(std::string_view text) { ending_ += text; }
  void add(log::Element element);

  void print(TextSink& sink, const log::Record& record);

 private:
  struct Step {
    std::string before;
    log::Element element;
  };

  ValueStyle style_;
  std::vector<Step> steps_;
  std::string ending_;
  std::vector<std::string_view> cells_;  // Of a text log's line.
};

}  // namespace mavloom::app
