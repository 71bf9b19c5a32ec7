#include "service/files/partial_file.hpp"

#include "service/files/paths.hpp"

namespace mavloom::service {

PartialFile::~PartialFile() {
  if (file_ && file_->size() == 0) (void)storage_->remove_file(partial_path());
}

Verdict PartialFile::open(bool resume) {
  auto file =
      storage_->open(partial_path(), resume ? Storage::Mode::update : Storage::Mode::replace);
  if (!file) return write_failure(file.error());
  file_ = std::move(*file);
  return confirmed();
}

void PartialFile::discard() {
  file_.reset();
  (void)storage_->remove_file(partial_path());
}

Verdict PartialFile::write_failure(int error) const {
  return storage_failure("write", partial_path(), error);
}

Verdict PartialFile::commit() {
  const auto done = file_->sync().and_then([&] { return storage_->rename(partial_path(), path_); });
  if (!done) return storage_failure("write", path_, done.error());
  file_.reset();
  return confirmed();
}

}  // namespace mavloom::service
