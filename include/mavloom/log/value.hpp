#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace mavloom::log {

/// One value of a field, exactly: a 64-bit integer keeps every bit, and a float stays a float.
/// Text is a view.
class Value {
 public:
  using Content = std::variant<std::int64_t, std::uint64_t, float, double, std::string_view>;

  template <std::signed_integral Integer>
  Value(Integer number) : content_(std::int64_t{number}) {}
  template <std::unsigned_integral Integer>
  Value(Integer number) : content_(std::uint64_t{number}) {}
  Value(float number) : content_(number) {}
  Value(double number) : content_(number) {}
  Value(std::string_view text) : content_(text) {}
  Value(const char* text) : content_(std::string_view(text)) {}
  Value(const std::string& text) : content_(std::string_view(text)) {}

  const Content& content() const { return content_; }
  bool is_text() const { return std::holds_alternative<std::string_view>(content_); }

  /// NaN for text that spells no number.
  double number() const;

  /// A fraction is dropped, and what does not fit is 0. An unsigned value above 2^63 wraps.
  std::int64_t integer() const;

  /// Returns nothing for a number. The bytes may be anything.
  std::string_view text() const;

 private:
  Content content_;
};

}  // namespace mavloom::log
