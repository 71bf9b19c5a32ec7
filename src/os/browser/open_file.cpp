#include "os/open_file.hpp"

#include <cerrno>

#include "os/browser/host.hpp"

// Only the calls that reading and unpacking a log need are defined.

namespace mavloom::os {
namespace {

FileStatus status_of_host_file(int file) {
  return {.kind = FileKind::regular, .size = host::size(file)};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) host::close(number_);
}

SystemResult<FileStatus> status_of(const std::string& path) {
  return OpenFile::open_to_read(path).and_then(&OpenFile::status);
}

SystemResult<OpenFile> OpenFile::open_to_read(const std::string& path) {
  Descriptor file(host::find(path.data(), path.size()));
  if (!file) return tl::unexpected(ENOENT);
  return OpenFile(std::move(file));
}

SystemResult<OpenFile> OpenFile::create_temporary(std::string& name) {
  name = "memory";
  return OpenFile(Descriptor(host::create()));
}

SystemResult<FileStatus> OpenFile::status() const { return status_of_host_file(descriptor_.get()); }

SystemResult<std::size_t> OpenFile::read_at(std::uint64_t offset,
                                            std::span<std::uint8_t> into) const {
  if (offset >= host::size(descriptor_.get())) return 0;
  return host::read(descriptor_.get(), offset, into.data(), into.size());
}

OpenFile::Written OpenFile::write_next(std::span<const std::uint8_t> bytes) {
  host::append(descriptor_.get(), bytes.data(), bytes.size());
  return {bytes.size()};
}

}  // namespace mavloom::os
