#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "mavloom/service/parameter/value.hpp"

namespace mavloom::service {

/// Infers how a component encodes integers when it does not say so.
///
/// It keeps the integers as they arrived. A float that no integer is cast to proves the bytewise
/// encoding, and a short integer that is a valid cast proves the cast. Any four bytes are some
/// 32-bit integer, so one of those that looks like a cast proves nothing: that takes a whole list
/// in which all do, and at least two are different small numbers.
class EncodingEvidence {
 public:
  void add(const std::string& name, const float& field, ParameterType type);

  /// The encoding that some value proves by itself, as only that encoding can have made it.
  std::optional<ParameterEncoding> proven() const;

  /// The proven encoding, or else the one that the whole list shows together.
  std::optional<ParameterEncoding> shown_by_whole_list() const;

  /// A value that was added, read again. Empty if the encoding cannot have made it.
  std::optional<ParameterValue> decode(const std::string& name, ParameterEncoding encoding) const;

  /// Whether the value arrived as zero, which is the same in both encodings.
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
