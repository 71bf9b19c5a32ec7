#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "export/field_printer.hpp"
#include "mavloom/log/record.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {

/// Spells the records of one log as lines of text or of JSON.
class RecordLines {
 public:
  /// `style` is `text` or `json`. A `log_name` is put in every line.
  RecordLines(ValueStyle style, std::optional<std::string> log_name)
      : style_(style), log_name_(std::move(log_name)) {}

  void append(std::string& out, const log::Record& record,
              const std::optional<log::SessionStamp>& stamp);

 private:
  // What is the same in every line of a type.
  struct TypeLayout {
    std::string start;
    FieldPrinter fields;
  };

  TypeLayout layout_of(const log::RecordType& type) const;

  ValueStyle style_;
  std::optional<std::string> log_name_;
  std::vector<std::optional<TypeLayout>> layouts_;  // By the type's index.
};

}  // namespace mavloom::exports
