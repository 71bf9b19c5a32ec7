#include "log/recording/disk.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <future>

#include "mavloom/os/file.hpp"

namespace mavloom::log {
namespace {

int error_of(int result) { return result == 0 ? 0 : errno; }

class SystemFile final : public DiskFile {
 public:
  SystemFile(os::Descriptor file, os::Descriptor folder)
      : file_(std::move(file)), unsynced_folder_(std::move(folder)) {}

  Appended append(wire::Bytes bytes) override {
    std::size_t done = 0;
    while (done < bytes.size()) {
      const ssize_t count = ::write(file_.get(), bytes.data() + done, bytes.size() - done);
      if (count > 0) {
        done += static_cast<std::size_t>(count);
      } else if (count == 0 || errno != EINTR) {
        return {done, count == 0 ? ENOSPC : errno};
      }
    }
    return {done, 0};
  }

  int truncate(std::uint64_t size) override {
    return error_of(::ftruncate(file_.get(), static_cast<off_t>(size)));
  }

  bool is_deleted() const override {
    struct stat status{};
    return ::fstat(file_.get(), &status) == 0 && status.st_nlink == 0;
  }

  // A card can take seconds to sync. Frames held back meanwhile would be lost to a kill, so the
  // wait is on yet another thread.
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
    struct stat status{};
    if (read_only && ::fstat(file_.get(), &status) == 0) {
      ::fchmod(file_.get(), status.st_mode & 0444U);
    }
    const int latest = sync();
    return earlier != 0 ? earlier : latest;
  }

 private:
  int sync() {
    // A new file's name is durable only once its folder is.
    const os::Descriptor folder(unsynced_folder_.release());
    if (folder) ::fsync(folder.get());
    const int error = error_of(::fdatasync(file_.get()));
    return error == EINVAL ? 0 : error;  // Some file systems have no such thing.
  }

  os::Descriptor file_;
  os::Descriptor unsynced_folder_;
  std::future<int> syncing_;  // Last, so that it is waited for before the file is closed.
};

class SystemDisk final : public Disk {
 public:
  int make_folder(const std::string& path) override {
    for (auto slash = path.find('/', 1); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      if (::mkdir(path.substr(0, slash).c_str(), 0777) != 0 && errno != EEXIST) return errno;
    }
    return ::mkdir(path.c_str(), 0777) == 0 || errno == EEXIST ? 0 : errno;
  }

  tl::expected<std::unique_ptr<DiskFile>, int> create(const std::string& path) override {
    os::Descriptor file(
        ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666));
    if (!file) return tl::unexpected(errno);
    ::flock(file.get(), LOCK_EX | LOCK_NB);  // Tells other recorders that it is open.
    os::Descriptor folder(
        ::open(path.substr(0, path.rfind('/') + 1).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return std::make_unique<SystemFile>(std::move(file), std::move(folder));
  }

  std::vector<std::string> list_names(const std::string& folder) override {
    std::vector<std::string> names;
    DIR* listing = ::opendir(folder.c_str());
    if (listing == nullptr) return names;
    while (const dirent* entry = ::readdir(listing)) names.emplace_back(entry->d_name);
    ::closedir(listing);
    return names;
  }

  std::optional<std::uint64_t> finished_size(const std::string& path) override {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    const os::Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file || (::flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)) {
      return std::nullopt;
    }
    return status.st_size;
  }

  int remove(const std::string& path) override { return error_of(::unlink(path.c_str())); }

  std::optional<std::uint64_t> free_bytes(const std::string& folder) override {
    struct statvfs status{};
    if (::statvfs(folder.c_str(), &status) != 0 || status.f_blocks == 0) return std::nullopt;
    return std::uint64_t{status.f_bavail} * status.f_frsize;
  }
};

}  // namespace

std::unique_ptr<Disk> make_system_disk() { return std::make_unique<SystemDisk>(); }

bool means_full(int error) { return error == ENOSPC || error == EDQUOT; }

}  // namespace mavloom::log
