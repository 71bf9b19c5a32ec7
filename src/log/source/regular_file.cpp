#include "log/source/regular_file.hpp"

#include <fmt/core.h>

#include <vector>

#include "mavloom/base/text.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/os/terminal.hpp"

namespace mavloom::log {
namespace {

constexpr std::size_t pipe_block_bytes = std::size_t{1} << 16U;

tl::unexpected<Error> errno_failure(int error) {
  return fail(code_of_errno(error), base::system_error_text(error));
}

Result<os::OpenFile> copy_of_pipe(os::OpenFile& pipe) {
  std::string name;
  const auto no_copy = [&](int error) {
    return fail(code_of_errno(error), fmt::format("cannot copy the pipe to {}: {}", name,
                                                  base::system_error_text(error)));
  };
  auto copy = os::OpenFile::create_temporary(name);
  if (!copy) return no_copy(copy.error());

  std::vector<std::uint8_t> block(pipe_block_bytes);
  for (std::uint64_t total = 0; total <= max_piped_bytes;) {
    const auto count = pipe.read_next(block);
    if (!count) return errno_failure(count.error());
    if (*count == 0) return std::move(*copy);
    if (const int error = copy->write_next({block.data(), *count}).error) return no_copy(error);
    total += *count;
  }
  return fail(ErrorCode::limit_exceeded,
              fmt::format("a pipe may bring at most {} bytes", max_piped_bytes));
}

// It may also be a socket, which has no path that could be opened.
Result<os::OpenFile> seekable_standard_input() {
  if (os::is_terminal(os::StandardStream::input))
    return fail(ErrorCode::unsupported, "it is a terminal: pipe a log into it, or name a file");
  auto file = os::OpenFile::open_standard_input();
  if (!file) return errno_failure(file.error());
  const auto status = file->status();
  if (!status) return errno_failure(status.error());
  if (status->kind != os::FileKind::regular) return copy_of_pipe(*file);
  return std::move(*file);
}

// A device is refused unopened, since opening a serial port can reset what is behind it.
Result<os::OpenFile> open_seekable(const std::string& path) {
  const auto status = os::status_of(path);
  if (!status) return errno_failure(status.error());
  if (status->kind == os::FileKind::folder) {
    return fail(ErrorCode::unsupported, "it is a folder, not a file");
  }
  if (status->kind != os::FileKind::regular && status->kind != os::FileKind::pipe) {
    return fail(ErrorCode::unsupported, "it is a device, not a file");
  }
  auto file = os::OpenFile::open_to_read(path);
  if (!file) return errno_failure(file.error());
  if (status->kind == os::FileKind::pipe) return copy_of_pipe(*file);
  return std::move(*file);
}

}  // namespace

Result<RegularFile> RegularFile::open(const std::string& path) {
  auto file = path == standard_input_path ? seekable_standard_input() : open_seekable(path);
  if (!file) return fail(file.error());
  return RegularFile(std::move(*file));
}

Result<RegularFile::Status> RegularFile::status() const {
  const auto status = file_.status();
  if (!status) return errno_failure(status.error());
  return Status{status->size, status->written_ns, status->changed_ns};
}

Result<bool> RegularFile::read(std::uint64_t offset, std::span<std::uint8_t> out) const {
  const auto count = file_.read_at(offset, out);
  if (!count) return errno_failure(count.error());
  return *count == out.size();
}

bool RegularFile::is_other_file_at(const std::string& path) const {
  const auto ours = file_.status();
  const auto named = os::status_of(path);
  return ours && named && ours->identity != named->identity;
}

}  // namespace mavloom::log
