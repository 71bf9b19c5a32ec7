#include "os/open_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "os/posix/calls.hpp"
#include "os/posix/file_status.hpp"

namespace mavloom::os {
namespace {

// The arithmetic is unsigned, since a program may have set a time that is centuries away.
std::int64_t wrapped_nanoseconds(const timespec& time) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
                                   static_cast<std::uint64_t>(time.tv_nsec));
}

FileKind kind_of_mode(mode_t mode) {
  if (S_ISREG(mode)) return FileKind::regular;
  if (S_ISDIR(mode)) return FileKind::folder;
  if (S_ISFIFO(mode)) return FileKind::pipe;
  return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

SystemResult<OpenFile> open_with_flags(const std::string& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) return last_error();
  return OpenFile(std::move(file));
}

}  // namespace

FileStatus to_file_status(const struct stat& status) {
  return {.kind = kind_of_mode(status.st_mode),
          .size = static_cast<std::uint64_t>(status.st_size),
          .written_unix_s = status.st_mtime,
          .written_ns = wrapped_nanoseconds(status.st_mtim),
          .changed_ns = wrapped_nanoseconds(status.st_ctim),
          .identity = {status.st_dev, status.st_ino},
          .is_deleted = status.st_nlink == 0};
}

SystemResult<FileStatus> status_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return last_error();
  return to_file_status(status);
}

bool means_disk_full(int error) { return error == ENOSPC || error == EDQUOT; }

SystemResult<OpenFile> OpenFile::open_to_read(const std::string& path) {
  return open_with_flags(path, O_RDONLY);
}

SystemResult<OpenFile> OpenFile::open_standard_input() {
  Descriptor file(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  if (!file) return last_error();
  return OpenFile(std::move(file));
}

SystemResult<OpenFile> OpenFile::open_if_regular(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return last_error();
  if (!S_ISREG(status.st_mode)) return tl::unexpected(EINVAL);
  return open_with_flags(path, O_RDONLY | O_NONBLOCK);
}

SystemResult<OpenFile> OpenFile::create_to_append(const std::string& path) {
  return open_with_flags(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
}

SystemResult<OpenFile> OpenFile::create_temporary(std::string& name) {
  const char* folder = std::getenv("TMPDIR");
  name = std::string(folder != nullptr ? folder : "/tmp") + "/mavloom-XXXXXX";
  Descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  if (!file) return last_error();
  ::unlink(name.c_str());
  return OpenFile(std::move(file));
}

SystemResult<FileStatus> OpenFile::status() const {
  struct stat status{};
  if (::fstat(descriptor_.get(), &status) != 0) return last_error();
  return to_file_status(status);
}

SystemResult<std::size_t> OpenFile::read_next(std::span<std::uint8_t> into) {
  while (true) {
    const ssize_t count = ::read(descriptor_.get(), into.data(), into.size());
    if (count >= 0 || errno != EINTR) return count_of(count);
  }
}

SystemResult<std::size_t> OpenFile::read_at(std::uint64_t offset,
                                            std::span<std::uint8_t> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = ::pread(descriptor_.get(), &into[done], into.size() - done,
                                  static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return last_error();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

OpenFile::Written OpenFile::write_next(std::span<const std::uint8_t> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = ::write(descriptor_.get(), &bytes[done], bytes.size() - done);
    if (count == 0) return {done, ENOSPC};
    if (count < 0 && errno != EINTR) return {done, errno};
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return {done};
}

SystemResult<> OpenFile::write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  if (::lseek(descriptor_.get(), static_cast<off_t>(offset), SEEK_SET) < 0) return last_error();
  if (const int error = write_next(bytes).error) return tl::unexpected(error);
  return {};
}

SystemResult<> OpenFile::resize(std::uint64_t size) {
  return result_of(::ftruncate(descriptor_.get(), static_cast<off_t>(size)));
}

SystemResult<> OpenFile::sync() const {
  if (::fdatasync(descriptor_.get()) != 0 && errno != EINVAL) return last_error();
  return {};
}

void OpenFile::make_read_only() {
  if (struct stat status{}; ::fstat(descriptor_.get(), &status) == 0) {
    ::fchmod(descriptor_.get(), status.st_mode & 0444U);
  }
}

bool OpenFile::try_lock(Lock lock) {
  const int kind = lock == Lock::shared ? LOCK_SH : LOCK_EX;
  return ::flock(descriptor_.get(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace mavloom::os
