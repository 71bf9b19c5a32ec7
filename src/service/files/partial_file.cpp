#include "service/files/partial_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <vector>

#include "service/files/paths.hpp"

namespace mavloom::service {
namespace {

bool begins_with_file(File& whole, File& beginning) {
  constexpr std::size_t block_bytes = std::size_t{64} << 10U;
  std::vector<std::uint8_t> expected(block_bytes);
  std::vector<std::uint8_t> held;
  for (std::uint64_t offset = 0; expected.size() == block_bytes; offset += block_bytes) {
    const auto count = beginning.read(offset, expected);
    if (!count) return false;
    expected.resize(*count);
    held.resize(*count);
    if (whole.read(offset, held) != *count || held != expected) return false;
  }
  return true;
}

}  // namespace

PartialFile::~PartialFile() {
  if (file_ && file_->size() == 0) (void)storage_->remove_file(partial_path());
}

Outcome<std::unique_ptr<File>> PartialFile::open_older() const {
  auto older = storage_->open(path_, Storage::Mode::read);
  if (!older && older.error() != ENOENT) return {storage_failure("write", path_, older.error())};
  return {confirmed(), older && (*older)->size() > 0 ? std::move(*older) : nullptr};
}

Outcome<Transferred> PartialFile::refusal() const {
  return {failed(Cause::refused, path_ + " exists here with other content, and was kept"),
          {.refused_files = 1}};
}

Verdict PartialFile::open(bool resume) {
  auto file = storage_->open(partial_path(), Storage::Mode::update);
  if (!file) return write_failure(file.error());
  if (!(*file)->try_lock()) {
    return failed(Cause::storage, "another download is writing " + partial_path());
  }
  file_ = std::move(*file);
  const FileResult<> emptied = resume ? FileResult<>() : file_->resize(0);
  return emptied ? confirmed() : write_failure(emptied.error());
}

void PartialFile::discard() {
  (void)storage_->remove_file(partial_path());
  file_.reset();
}

Verdict PartialFile::write_failure(int error) const {
  return storage_failure("write", partial_path(), error);
}

Outcome<Transferred> PartialFile::commit(const Transferred& result, std::string remark) {
  const auto take_free_name = [&] { return storage_->rename_if_free(partial_path(), path_); };
  FileResult<> named = file_->sync().and_then(take_free_name);
  if (!named && named.error() == EEXIST) {
    const auto older = open_older();
    if (!older) return {Verdict(older)};
    // A log that has grown since the last download loses nothing by being replaced.
    const bool loses_nothing =
        !older.value ||
        ((if_different_ == IfDifferent::keep_both || older.value->size() == file_->size()) &&
         begins_with_file(*file_, *older.value));
    if (loses_nothing || if_different_ == IfDifferent::replace) {
      named = storage_->rename(partial_path(), path_);
    } else if (if_different_ == IfDifferent::refuse) {
      discard();
      return refusal();
    } else {
      named = set_older_aside().and_then([&](const std::string& aside) {
        remark +=
            fmt::format("{}the older {} is kept as {}", remark.empty() ? "" : "; ", path_, aside);
        return take_free_name();
      });
    }
  }
  if (!named) return {storage_failure("write", path_, named.error())};
  file_.reset();
  return {confirmed(std::move(remark)), result};
}

FileResult<std::string> PartialFile::set_older_aside() {
  for (unsigned number = 1;; ++number) {
    const std::string aside = with_infix(path_, fmt::format(".old{}", number));
    const FileResult<> moved = storage_->rename_if_free(path_, aside);
    if (moved) return aside;
    if (moved.error() != EEXIST) return tl::unexpected(moved.error());
  }
}

}  // namespace mavloom::service
