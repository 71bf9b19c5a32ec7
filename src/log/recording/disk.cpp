#include "log/recording/disk.hpp"

#include <filesystem>
#include <future>
#include <utility>

#include "os/open_file.hpp"
#include "os/open_folder.hpp"

namespace mavloom::log {
namespace {

int error_of(const os::SystemResult<>& result) { return result ? 0 : result.error(); }

class SystemFile final : public DiskFile {
 public:
  SystemFile(os::OpenFile file, std::optional<os::OpenFolder> folder)
      : file_(std::move(file)), unsynced_folder_(std::move(folder)) {}

  Appended append(wire::Bytes bytes) override {
    const os::OpenFile::Written written = file_.write_next(bytes);
    return {written.bytes, written.error};
  }

  int truncate(std::uint64_t size) override { return error_of(file_.resize(size)); }

  bool is_deleted() const override {
    const auto status = file_.status();
    return status && status->is_deleted;
  }

  // A card can take seconds to sync, and frames that waited for it would be lost if the program
  // were killed. So the sync runs on its own thread.
  int start_sync() override {
    const bool began = syncing_.valid();
    if (began && syncing_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout)
      return 0;
    const int earlier = began ? syncing_.get() : 0;
    try {
      syncing_ = std::async(std::launch::async, [this] { return sync(); });
    } catch (const std::system_error&) {
      return sync();
    }
    return earlier;
  }

  int finish(bool read_only) override {
    const int earlier = syncing_.valid() ? syncing_.get() : 0;
    if (read_only) file_.make_read_only();
    const int latest = sync();
    return earlier != 0 ? earlier : latest;
  }

 private:
  int sync() {
    // A new file's name is durable only once its folder is.
    if (const auto folder = std::exchange(unsynced_folder_, std::nullopt)) folder->sync();
    return error_of(file_.sync());
  }

  os::OpenFile file_;
  std::optional<os::OpenFolder> unsynced_folder_;
  std::future<int> syncing_;  // As the last member, it ends before the file is closed.
};

class SystemDisk final : public Disk {
 public:
  int make_folder(const std::string& path) override { return error_of(os::make_folders(path)); }

  tl::expected<std::unique_ptr<DiskFile>, int> create(const std::string& path) override {
    auto file = os::OpenFile::create_to_append(path);
    if (!file) return tl::unexpected(file.error());
    file->try_lock(os::OpenFile::Lock::exclusive);  // This tells other recorders that it is open.
    auto folder = os::OpenFolder::open(path.substr(0, path.rfind('/') + 1));
    return std::make_unique<SystemFile>(std::move(*file),
                                        folder ? std::optional(std::move(*folder)) : std::nullopt);
  }

  std::vector<std::string> list_names(const std::string& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      names.push_back(entry->path().filename().string());
    }
    return names;
  }

  std::optional<std::uint64_t> finished_size(const std::string& path) override {
    auto file = os::OpenFile::open_if_regular(path);
    if (!file || !file->try_lock(os::OpenFile::Lock::shared)) return std::nullopt;
    const auto status = file->status();
    return status ? std::optional(status->size) : std::nullopt;
  }

  int remove(const std::string& path) override { return error_of(os::remove_file(path)); }

  std::optional<std::uint64_t> free_bytes(const std::string& folder) override {
    std::error_code error;
    const std::filesystem::space_info space = std::filesystem::space(folder, error);
    // A file system that does not tell its size reports no capacity, or an unknown one.
    constexpr auto unknown = static_cast<std::uintmax_t>(-1);
    if (error || space.capacity == 0 || space.available == unknown) return std::nullopt;
    return space.available;
  }
};

}  // namespace

std::unique_ptr<Disk> make_system_disk() { return std::make_unique<SystemDisk>(); }

bool means_full(int error) { return os::means_disk_full(error); }

}  // namespace mavloom::log
