#include "mavloom/os/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "mavloom/base/text.hpp"

namespace mavloom::os {
namespace {

void append_utf8(std::string& text, char32_t code) {
  constexpr std::array<unsigned, 4> leads = {0x00, 0xC0, 0xE0, 0xF0};
  const unsigned following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(leads[following] | (code >> (6 * following)));
  for (unsigned i = following; i-- > 0;) {
    text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
  }
}

std::string utf8_from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    const auto high = static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)]);
    const auto low = static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
    return high * 256U + low;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
    }
    append_utf8(text, (code & 0x1FF800U) == 0xD800 ? U'\uFFFD' : code);
  }
  return text;
}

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

std::string normalize_text(std::string_view bytes) {
  std::string converted;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    converted = utf8_from_utf16(bytes.substr(2), bytes[0] == '\xFE');
    bytes = converted;
  }
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);

  std::string text;
  text.reserve(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (bytes[at] != '\r') {
      text += bytes[at];
    } else if (!bytes.substr(at).starts_with("\r\n") && !bytes.substr(at).starts_with("\r\r\n")) {
      text += '\n';
    }
  }
  return text;
}

Result<std::string> read_text_file(const std::string& path, std::size_t max_bytes) {
  return read_file(path, max_bytes).map(normalize_text);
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
