#include "mavloom/os/crypto.hpp"

#include <sha2.h>

// This is libmd's. The browser's own SHA-256 is several times quicker, and hashes the given files.
// But it takes no pieces, so it cannot hash what is unpacked, and a page served by plain HTTP lacks
// it.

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
