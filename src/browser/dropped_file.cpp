#include <utility>

#include "mavloom/log/byte_source.hpp"
#include "os/browser/host.hpp"
#include "os/open_file.hpp"

// The web app's `log::open_file`. The worker holds a copy of each file, so none can change.

namespace mavloom::browser {
namespace {

class DroppedFile final : public log::ByteSource {
 public:
  DroppedFile(std::string name, os::OpenFile file)
      : name_(std::move(name)), file_(std::move(file)), size_(file_.status()->size) {}

  std::string name() const override { return name_; }
  std::uint64_t size() const override { return size_; }

  std::string known_sha256() const override {
    constexpr std::size_t sha256_digits = 64;
    std::string digits(sha256_digits, '0');
    return os::host::sha256(name_.data(), name_.size(), digits.data()) ? digits : "";
  }

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override {
    if (file_.read_at(offset, out) == out.size()) return {};
    return fail(ErrorCode::io, "its copy cannot be read");
  }

  std::string name_;
  os::OpenFile file_;
  std::uint64_t size_;
};

}  // namespace
}  // namespace mavloom::browser

namespace mavloom::log {

Result<std::shared_ptr<ByteSource>> open_file(const std::string& path) {
  auto file = os::OpenFile::open_to_read(path);
  if (!file) return fail(ErrorCode::not_found, "cannot read " + path + ": it was not given");
  return std::make_shared<browser::DroppedFile>(path, std::move(*file));
}

}  // namespace mavloom::log
