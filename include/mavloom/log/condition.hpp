#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// A test of one field of a record, written "[TYPE.]FIELD OPERATOR VALUE", such as "ATT.Roll>30".
///
/// The operators are `==` (or `=`), `!=`, `<`, `<=`, `>`, `>=`, `&` (any of these bits is set) and
/// `~` (the text contains this, in either case). TYPE, and the text after `~`, may hold the
/// wildcards `*` and `?`. VALUE is a number, a text, or in a tlog the name of an enum's entry.
class Condition {
 public:
  using Test = std::function<bool(const Record&)>;

  static Result<Condition> parse(const std::string& text);

  /// The test for records of `type`, which must outlive it. It is empty if the type lacks the
  /// field, or the field cannot be compared with the value.
  Test test_for(const RecordType& type) const;

  /// As it was given to `parse`.
  const std::string& text() const { return text_; }

 private:
  Condition() = default;

  std::string text_;
  std::string field_;
  std::string_view operator_;  // A view of a constant.
  std::string value_;
};

}  // namespace mavloom::log
