#include "log/source/regular_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "mavloom/base/text.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::log {
namespace {

tl::unexpected<Error> errno_failure() {
  return fail(code_of_errno(errno), base::system_error_text(errno));
}

Result<os::Descriptor> spool_pipe(int pipe) {
  const char* folder = std::getenv("TMPDIR");
  std::string name = fmt::format("{}/mavloom-XXXXXX", folder != nullptr ? folder : "/tmp");
  const auto no_copy = [&](int error) {
    return fail(code_of_errno(error), fmt::format("cannot copy the pipe to {}: {}", name,
                                                  base::system_error_text(error)));
  };
  os::Descriptor copy(::mkostemp(name.data(), O_CLOEXEC));
  if (!copy) return no_copy(errno);
  ::unlink(name.c_str());

  std::string block(std::size_t{1} << 16U, '\0');
  for (std::uint64_t total = 0; total <= max_piped_bytes;) {
    const ssize_t count = ::read(pipe, block.data(), block.size());
    if (count == 0) return copy;
    if (count < 0 && errno != EINTR) return errno_failure();
    const auto size = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    if (const int error = os::write_all(copy.get(), {block.data(), size})) return no_copy(error);
    total += size;
  }
  return fail(ErrorCode::limit_exceeded,
              fmt::format("a pipe may bring at most {} bytes", max_piped_bytes));
}

// A device is refused unopened, since opening a serial port can reset what is behind it.
Result<os::Descriptor> open_seekable(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return errno_failure();
  if (S_ISDIR(status.st_mode)) return fail(ErrorCode::unsupported, "it is a folder, not a file");
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
    return fail(ErrorCode::unsupported, "it is a device, not a file");
  }
  os::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return errno_failure();
  if (S_ISFIFO(status.st_mode)) return spool_pipe(file.get());
  return file;
}

std::int64_t nanoseconds_of(const timespec& time) {
  // Unsigned, as a time that a program has set may be centuries away.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
                                   static_cast<std::uint64_t>(time.tv_nsec));
}

}  // namespace

Result<RegularFile> RegularFile::open(const std::string& path) {
  auto file = open_seekable(path);
  if (!file) return fail(file.error());
  return RegularFile(std::move(*file));
}

Result<RegularFile::Status> RegularFile::status() const {
  struct stat status{};
  if (::fstat(file_.get(), &status) != 0) return errno_failure();
  return Status{static_cast<std::uint64_t>(status.st_size), nanoseconds_of(status.st_mtim),
                nanoseconds_of(status.st_ctim)};
}

Result<bool> RegularFile::read(std::uint64_t offset, std::span<std::uint8_t> out) const {
  while (!out.empty()) {
    const ssize_t count = ::pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (count == 0) return false;
    if (count < 0 && errno != EINTR) return errno_failure();
    const auto size = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    out = out.subspan(size);
    offset += size;
  }
  return true;
}

bool RegularFile::is_other_file_at(const std::string& path) const {
  struct stat ours{};
  struct stat named{};
  return ::fstat(file_.get(), &ours) == 0 && ::stat(path.c_str(), &named) == 0 &&
         (named.st_dev != ours.st_dev || named.st_ino != ours.st_ino);
}

}  // namespace mavloom::log
