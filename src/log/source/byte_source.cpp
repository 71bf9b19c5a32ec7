#include "mavloom/log/byte_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mavloom::log {
namespace {

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(wire::Bytes bytes) : bytes_(bytes) {}

  std::string name() const override { return "the log"; }
  std::uint64_t size() const override { return bytes_.size(); }
  wire::Bytes in_memory() const override { return bytes_; }

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override {
    std::ranges::copy(bytes_.subspan(offset, out.size()), out.begin());
    return {};
  }

  wire::Bytes bytes_;
};

}  // namespace

Result<> ByteSource::read(std::uint64_t offset, std::span<std::uint8_t> out) {
  if (offset > size() || out.size() > size() - offset) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("cannot read {} bytes at offset {} of {}: it is {} bytes long",
                            out.size(), offset, name(), size()));
  }
  return first_failure({}).and_then([&] { return first_failure(fetch(offset, out)); });
}

Result<> ByteSource::check() {
  return first_failure({}).and_then([&] { return first_failure(find_change()); });
}

Result<> ByteSource::first_failure(const Result<>& latest) {
  if (!latest) {
    auto error = std::make_unique<const Error>(Error{
        latest.error().code, fmt::format("cannot read {}: {}", name(), latest.error().message)});
    if (const Error* none = nullptr; failure_.compare_exchange_strong(none, error.get()))
      owned_failure_ = std::move(error);
  }
  const Error* first = failure_;
  return first != nullptr ? fail(*first) : Result<>();
}

std::shared_ptr<ByteSource> memory_source(wire::Bytes bytes) {
  return std::make_shared<MemorySource>(bytes);
}

}  // namespace mavloom::log
