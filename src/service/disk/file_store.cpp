#include <cerrno>
#include <thread>

#include "mavloom/os/file.hpp"
#include "mavloom/os/output_file.hpp"
#include "mavloom/service/store.hpp"
#include "os/open_file.hpp"

namespace mavloom::service {
namespace {

constexpr std::size_t max_store_bytes = std::size_t{64} << 20U;

class FileStore final : public Store {
 public:
  FileStore(std::string path, Post post) : path_(std::move(path)), post_(std::move(post)) {}

  std::string name() const override { return path_; }

  Result<std::optional<std::string>> load() override {
    if (const auto status = os::status_of(path_); !status && status.error() == ENOENT)
      return std::nullopt;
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

}  // namespace mavloom::service
