#include "mavloom/service/store.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "mavloom/os/file.hpp"
#include "mavloom/os/output_file.hpp"
#include "service/ftp/file_crc.hpp"
#include "service/sealed.hpp"

namespace mavloom::service {
namespace {

constexpr std::string_view store_version = "1";
constexpr std::size_t max_store_bytes = std::size_t{64} << 20U;

class FileStore final : public Store {
 public:
  FileStore(std::string path, Post post) : path_(std::move(path)), post_(std::move(post)) {}

  std::string name() const override { return path_; }

  Result<std::optional<std::string>> load() override {
    if (::access(path_.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
    return os::read_file(path_, max_store_bytes);
  }

  void save(std::string bytes, std::function<void(Result<>)> on_done) override {
    if (bytes.size() > max_store_bytes) {  // It could not be loaded again.
      return on_done(fail(ErrorCode::limit_exceeded, path_ + " would be larger than the limit of " +
                                                         std::to_string(max_store_bytes) +
                                                         " bytes"));
    }
    if (!post_) return on_done(write(bytes));
    writer_ = std::jthread([this, bytes = std::move(bytes), on_done = std::move(on_done),
                            alive = std::weak_ptr(alive_)] {
      post_([on_done, alive, result = write(bytes)] {
        if (!alive.expired()) on_done(result);
      });
    });
  }

 private:
  Result<> write(std::string_view bytes) const {
    return os::write_file(path_, bytes, {.if_exists = os::IfExists::replace});
  }

  std::string path_;
  Post post_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  std::jthread writer_;
};

}  // namespace

std::unique_ptr<Store> make_file_store(std::string path, Post post) {
  return std::make_unique<FileStore>(std::move(path), std::move(post));
}

std::uint32_t crc32_of(std::string_view bytes) {
  const auto file =
      make_memory_storage(bytes.size())->open("bytes", Storage::Mode::replace).value();
  (void)file->write(0, {reinterpret_cast<const std::uint8_t*>(bytes.data()),
                        bytes.size()});  // It has just that room.
  return FileCrc::of(*file).value();
}

std::string seal(std::string_view kind, std::string_view body) {
  return fmt::format("mavloom {} {} {:08x}\n{}", kind, store_version, crc32_of(body), body);
}

Result<std::string> load_sealed(Store& store, std::string_view kind) {
  const auto loaded = store.load();
  if (!loaded) return fail(loaded.error());
  if (!*loaded) return std::string();
  const std::string& bytes = **loaded;
  std::string body = bytes.substr(bytes.find('\n') + 1);
  if (seal(kind, body) == bytes) return body;

  const std::string start = fmt::format("mavloom {} ", kind);
  const char* fault = "is damaged";
  if (!bytes.starts_with(fmt::format("{}{} ", start, store_version))) {
    fault = bytes.starts_with(start) ? "was written by another version of mavloom"
                                     : "is something else";
  }
  return fail(ErrorCode::invalid_data,
              fmt::format("the store of {}, {}, {}; move it away to start afresh", kind,
                          store.name(), fault));
}

}  // namespace mavloom::service
