#include "bindings/logs/open_log.hpp"

#include <algorithm>
#include <vector>

#include "mavloom/log/log_files.hpp"

namespace mavloom::python {
namespace {

class CopiedLogBytes final : public log::ByteSource {
 public:
  CopiedLogBytes(wire::Bytes bytes, std::string name)
      : bytes_(bytes.begin(), bytes.end()), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::uint64_t size() const override { return bytes_.size(); }

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override {
    std::copy_n(bytes_.data() + offset, out.size(), out.begin());
    return {};
  }

  std::vector<std::uint8_t> bytes_;
  std::string name_;
};

}  // namespace

OpenLog::OpenLog(std::shared_ptr<log::ByteSource> file, const dialect::Dialect& dialect)
    : bytes_(std::move(file)), dialect_(dialect) {
  const log::Reader reader = take_reader();
  format_ = reader.format();
  if (reader.packing() == bytes_->packing()) {
    idle_reader_ = reader;
  } else {
    // The log has just been unpacked, and later readers share that copy.
    bytes_ = {std::make_shared<log::Reader>(reader), &reader.source()};
  }
}

OpenLog OpenLog::from_path(const std::filesystem::path& path, const dialect::Dialect& dialect) {
  std::shared_ptr<log::ByteSource> file;
  run_interruptibly([&] {
    const auto wrap = [&](std::shared_ptr<log::ByteSource> opened) {
      return interruptible(file = std::move(opened));
    };
    // An interruption would end a wrapped source for good, so a plain file is kept bare.
    const auto bytes = value_of(log::open_log(path.string(), dialect.table(), wrap));
    if (bytes->packing() != nullptr) file = bytes;
  });
  return {std::move(file), dialect};
}

OpenLog OpenLog::from_bytes(wire::Bytes bytes, std::string name, const dialect::Dialect& dialect) {
  std::shared_ptr<log::ByteSource> copy;
  run_interruptibly([&] { copy = std::make_shared<CopiedLogBytes>(bytes, std::move(name)); });
  return {std::move(copy), dialect};
}

log::Reader OpenLog::take_reader() {
  std::optional<log::Reader> reader = std::exchange(idle_reader_, std::nullopt);
  if (!reader) {
    run_interruptibly(
        [&] { reader = value_of(log::Reader::from_source(interruptible(bytes_), dialect_)); });
  }
  return std::move(*reader);
}

}  // namespace mavloom::python
