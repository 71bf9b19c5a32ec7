#include "mavloom/os/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::os {
namespace {

tl::unexpected<Error> file_failure(std::string_view verb, const std::string& path, int code) {
  return fail(code_of_errno(code),
              fmt::format("cannot {} {}: {}", verb, path, base::system_error_text(code)));
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Result<std::string> read_file(const std::string& path, std::size_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return file_failure("read", path, errno);
  struct stat status{};
  const bool is_known_too_large = ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) &&
                                  static_cast<std::uint64_t>(status.st_size) > max_bytes;
  std::string bytes;
  std::array<char, 16384> block{};
  while (!is_known_too_large && bytes.size() <= max_bytes) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) return file_failure("read", path, errno);
    if (count > 0) bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return fail(ErrorCode::limit_exceeded,
              fmt::format("{} is larger than the limit of {} bytes", path, max_bytes));
}

std::string read_file_start(const std::string& path, std::size_t max_bytes) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(max_bytes, '\0');
  const ssize_t count = ::read(file.get(), bytes.data(), bytes.size());
  bytes.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  return bytes;
}

Result<std::string> read_text_file(const std::string& path, std::size_t max_bytes) {
  return read_file(path, max_bytes).map(base::normalize_text);
}

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return 0;
}

}  // namespace mavloom::os
