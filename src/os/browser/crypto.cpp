#include "mavloom/os/crypto.hpp"

#include <sha2.h>

// This is libmd's. A browser's own SHA-256 cannot be waited for, takes no pieces, and is withheld
// from a page that a host serves by plain HTTP.

namespace mavloom::os {

struct Sha256Hasher::Context {
  SHA2_CTX state;
};

Sha256Hasher::Sha256Hasher() : context_(std::make_unique<Context>()) {
  SHA256Init(&context_->state);
}

Sha256Hasher::~Sha256Hasher() = default;

void Sha256Hasher::add(std::span<const std::uint8_t> piece) {
  SHA256Update(&context_->state, piece.data(), piece.size());
}

Sha256Digest Sha256Hasher::digest() const {
  SHA2_CTX finished = context_->state;
  Sha256Digest digest;
  SHA256Final(digest.data(), &finished);
  return digest;
}

}  // namespace mavloom::os
