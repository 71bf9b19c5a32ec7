#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::app {

/// With `*` and `?`, in either case.
bool matches_wildcards(const std::string& pattern, const std::string& text);

/// "[TYPE.]FIELD OPERATOR VALUE", as `--where` takes it.
class Condition {
 public:
  using Test = std::function<bool(const log::Record&)>;

  static Result<Condition> parse(const std::string& text);

  /// Empty if the type lacks the field, or the field cannot be compared with the value.
  Test test_for(const log::RecordType& type) const;

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string field_;
  std::string_view operator_;
  std::string value_;
};

}  // namespace mavloom::app
