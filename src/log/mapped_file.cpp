#include "log/mapped_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/file.hpp"
#include "base/text.hpp"

namespace mavloom::log {
namespace {

tl::unexpected<Error> last_system_error() { return fail(base::system_error_text(errno)); }

Result<base::Descriptor> copy_pipe(int pipe) {
  const char* folder = std::getenv("TMPDIR");
  std::string name = fmt::format("{}/mavloom-XXXXXX", folder != nullptr ? folder : "/tmp");
  const auto no_copy = [&](int error) {
    return fail(
        fmt::format("cannot copy the pipe to {}: {}", name, base::system_error_text(error)));
  };
  base::Descriptor copy(::mkostemp(name.data(), O_CLOEXEC));
  if (!copy) return no_copy(errno);
  ::unlink(name.c_str());

  std::string block(std::size_t{1} << 16U, '\0');
  for (std::uint64_t total = 0; total <= MappedFile::max_piped_bytes;) {
    const ssize_t count = ::read(pipe, block.data(), block.size());
    if (count == 0) return copy;
    if (count < 0 && errno != EINTR) return last_system_error();
    const auto size = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    if (const int error = base::write_all(copy.get(), {block.data(), size})) return no_copy(error);
    total += size;
  }
  return fail(fmt::format("a pipe may bring at most {} bytes", MappedFile::max_piped_bytes));
}

// A device is refused unopened, since opening a serial port can reset what is behind it.
Result<base::Descriptor> open_mappable(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return last_system_error();
  if (S_ISDIR(status.st_mode)) return fail("it is a folder, not a file");
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
    return fail("it is a device, not a file");
  }
  base::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return last_system_error();
  if (S_ISFIFO(status.st_mode)) return copy_pipe(file.get());
  return file;
}

}  // namespace

Result<MappedFile> MappedFile::open(const std::string& path) {
  const auto unreadable = [&](std::string_view cause) {
    return fail(fmt::format("cannot read {}: {}", path, cause));
  };
  const auto file = open_mappable(path);
  if (!file) return unreadable(file.error().message);
  struct stat status{};
  if (::fstat(file->get(), &status) != 0) return unreadable(base::system_error_text(errno));
  const off_t end = status.st_size;
  const auto size = static_cast<std::size_t>(end);
  if (static_cast<off_t>(size) != end) return unreadable("it is too large for a 32-bit program");

  MappedFile mapped;
  mapped.identity_ = {status.st_dev, status.st_ino};
  if (size == 0) return mapped;
  void* data = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file->get(), 0);
  if (data == MAP_FAILED) return unreadable(base::system_error_text(errno));
  mapped.data_ = {static_cast<std::uint8_t*>(data), Unmap{size}};
  return mapped;
}

void MappedFile::release(std::size_t length) const {
  if (data_) ::madvise(data_.get(), std::min(length, bytes().size()), MADV_DONTNEED);
}

void MappedFile::Unmap::operator()(std::uint8_t* data) const { ::munmap(data, size); }

}  // namespace mavloom::log
