#include "mavloom/log/byte_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "log/source/file_source.hpp"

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
  const std::scoped_lock lock(failure_mutex_);
  if (!failure_ && !latest) {
    failure_ = Error{latest.error().code,
                     fmt::format("cannot read {}: {}", name(), latest.error().message)};
  }
  return failure_ ? fail(*failure_) : Result<>();
}

Result<std::shared_ptr<ByteSource>> open_file(const std::string& path) {
  return FileSource::open(path);
}

std::shared_ptr<ByteSource> memory_source(wire::Bytes bytes) {
  return std::make_shared<MemorySource>(bytes);
}

}  // namespace mavloom::log
