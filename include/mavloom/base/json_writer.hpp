#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mavloom::base {

/// Appends strict JSON to a string. Invalid UTF-8 becomes U+FFFD, NaN and the infinities become
/// "nan", "inf" and "-inf", and an empty optional becomes null.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return token("null"); }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool flag) { return token(flag ? "true" : "false"); }
  JsonWriter& value(float number);
  JsonWriter& value(double number);

  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    std::array<char, 24> digits;
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    return token({digits.data(), end});
  }

  template <class T>
  JsonWriter& value(const std::optional<T>& reading) {
    return reading ? value(*reading) : null();
  }

  template <class T>
  JsonWriter& value(const std::vector<T>& items) {
    begin_array();
    for (const T& item : items) value(item);
    return end_array();
  }

  template <class T>
  JsonWriter& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

 private:
  template <std::floating_point Real>
  JsonWriter& real(Real number);

  JsonWriter& token(std::string_view text) {
    if (needs_comma_) out_ += ',';
    out_ += text;
    needs_comma_ = true;
    return *this;
  }
  JsonWriter& open(char bracket) {
    token({&bracket, 1});
    needs_comma_ = false;
    return *this;
  }
  JsonWriter& close(char bracket) {
    out_ += bracket;
    needs_comma_ = true;
    return *this;
  }

  std::string& out_;
  bool needs_comma_ = false;
};

}  // namespace mavloom::base
