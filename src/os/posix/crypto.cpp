#include "mavloom/os/crypto.hpp"

// The calls that replace SHA256_Init allocate for every digest.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <sys/random.h>

#include "os/posix/calls.hpp"

namespace mavloom::os {

Sha256Digest sha256(std::span<const std::uint8_t> message) {
  SHA256_CTX context;
  Sha256Digest digest;
  SHA256_Init(&context);
  SHA256_Update(&context, message.data(), message.size());
  SHA256_Final(digest.data(), &context);
  return digest;
}

struct Sha256Hasher::Context {
  SHA256_CTX state{};
};

Sha256Hasher::Sha256Hasher() : context_(std::make_unique<Context>()) {
  SHA256_Init(&context_->state);
}

Sha256Hasher::~Sha256Hasher() = default;

void Sha256Hasher::add(std::span<const std::uint8_t> piece) {
  SHA256_Update(&context_->state, piece.data(), piece.size());
}

Sha256Digest Sha256Hasher::digest() const {
  SHA256_CTX ending = context_->state;
  Sha256Digest result;
  SHA256_Final(result.data(), &ending);
  return result;
}

bool is_same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

SystemResult<> fill_with_random(std::span<std::uint8_t> bytes) {
  return result_of(::getentropy(bytes.data(), bytes.size()));
}

}  // namespace mavloom::os
