#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "mavloom/wire/message_spec.hpp"

namespace mavloom::test {

/// A typed message with its type erased, so that one test that is compiled once covers them all.
struct TypedCodec {
  std::string_view name;
  wire::MessageSpec spec;
  std::size_t struct_size;

  /// Decodes `payload`, copies the struct's bytes to `image`, and encodes it to `again`.
  void (*round_trip)(const std::uint8_t* payload, std::uint8_t* image, std::uint8_t* again);
};

std::span<const TypedCodec> builtin_codecs();
std::span<const TypedCodec> acme_codecs();

}  // namespace mavloom::test
