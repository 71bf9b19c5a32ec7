#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "mavloom/service/parameter/value.hpp"

namespace mavloom::service {

/// The integers of a component that does not say how it encodes them, as they arrived. Any four
/// bytes are some 32-bit integer, so one value that looks like a cast proves nothing.
class EncodingEvidence {
 public:
  void add(const std::string& name, const float& field, ParameterType type);

  /// What some value shows by itself, as only that encoding can have made it.
  std::optional<ParameterEncoding> proven() const;

  /// That, or what the whole list shows together.
  std::optional<ParameterEncoding> shown_by_whole_list() const;

  /// A value that was added, read again. Empty if the encoding cannot have made it.
  std::optional<ParameterValue> decode(const std::string& name, ParameterEncoding encoding) const;

  /// Whether it arrived as zero, which is the same in both.
  bool is_zero(const std::string& name) const;

 private:
  struct Arrived {
    std::uint32_t bits;
    ParameterType type;
  };

  std::map<std::string, Arrived> values_;
  bool cannot_be_cast_ = false;
  bool cannot_be_bytewise_ = false;
};

}  // namespace mavloom::service
