#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "mavloom/os/descriptor.hpp"

// The platform's own cryptography, which is OpenSSL's on POSIX systems.
namespace mavloom::os {

using Sha256Digest = std::array<std::uint8_t, 32>;

/// It allocates nothing, so it can be called for every frame.
Sha256Digest sha256(std::span<const std::uint8_t> message);

/// The SHA-256 of a message that is given in pieces.
class Sha256Hasher {
 public:
  Sha256Hasher();
  Sha256Hasher(const Sha256Hasher&) = delete;
  Sha256Hasher& operator=(const Sha256Hasher&) = delete;
  ~Sha256Hasher();

  void add(std::span<const std::uint8_t> piece);

  /// The digest of all that has been added so far.
  Sha256Digest digest() const;

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

/// Compares two secrets in a time that does not tell where they differ.
bool is_same_secret(std::string_view left, std::string_view right);

/// Fills `bytes`, at most 256 of them, with randomness that is fit for a secret.
SystemResult<> fill_with_random(std::span<std::uint8_t> bytes);

}  // namespace mavloom::os
