#include "service/files/partial_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "service/files/paths.hpp"

namespace mavloom::service {
namespace {

constexpr std::size_t part_block_bytes = std::size_t{64} << 10U;

FileResult<> copy_content(StorageFile& from, StorageFile& to) {
  std::vector<std::uint8_t> block(part_block_bytes);
  for (std::uint64_t offset = 0; block.size() == part_block_bytes; offset += part_block_bytes) {
    FileResult<> copied = from.read(offset, block).and_then([&](std::size_t count) {
      block.resize(count);
      return to.write(offset, block);
    });
    if (!copied) return copied;
  }
  return {};
}

bool begins_with_file(StorageFile& whole, StorageFile& beginning) {
  std::vector<std::uint8_t> expected(part_block_bytes);
  std::vector<std::uint8_t> held;
  for (std::uint64_t offset = 0; expected.size() == part_block_bytes; offset += part_block_bytes) {
    const auto count = beginning.read(offset, expected);
    if (!count) return false;
    expected.resize(*count);
    held.resize(*count);
    if (whole.read(offset, held) != *count || held != expected) return false;
  }
  return true;
}

}  // namespace

Callbacks<Transferred> PartialFile::closing(PartialFile* file, Callbacks<Transferred> callbacks) {
  callbacks.on_done = [file, then = std::move(callbacks.on_done)](const auto& outcome) {
    file->close();
    if (then) then(outcome);
  };
  return callbacks;
}

void PartialFile::close() {
  if (!file_) return;
  const auto holds_all = [this](const EarlierPart& part) {
    return begins_with_file(*part.file, *file_);
  };
  if (file_->size() == 0 || std::ranges::any_of(earlier_parts_, holds_all)) {
    discard();
  } else if (const std::string freed = remove_contained_parts(); !freed.empty()) {
    (void)storage_->rename_if_free(partial_path_, freed);
  }
  earlier_parts_.clear();
  file_.reset();
}

Outcome<std::unique_ptr<StorageFile>> PartialFile::open_older() const {
  auto older = storage_->open(path_, Storage::Mode::read);
  if (!older && older.error() != ENOENT) return {storage_failure("write", path_, older.error())};
  return {confirmed(), older && (*older)->size() > 0 ? std::move(*older) : nullptr};
}

Outcome<Transferred> PartialFile::refusal() const {
  return {failed(FailureKind::refused, path_ + " exists here with other content, and was kept"),
          {.refused_files = 1}};
}

Completion PartialFile::open(bool resume) {
  for (unsigned number = 1; !file_; ++number) {
    partial_path_ = number == 1 ? path_ + ".part" : fmt::format("{}.{}.part", path_, number);
    auto file = storage_->open(partial_path_, Storage::Mode::update);
    if (!file) return write_failure(file.error());
    if (!(*file)->try_lock()) {
      return failed(FailureKind::storage, "another download is writing " + partial_path_);
    }
    if ((*file)->size() == 0) {
      file_ = std::move(*file);
    } else {
      earlier_parts_.push_back({partial_path_, std::move(*file)});
    }
  }
  if (!resume || earlier_parts_.empty()) return confirmed();
  const FileResult<> copied = copy_content(*earlier_parts_.back().file, *file_);
  return copied ? confirmed() : write_failure(copied.error());
}

std::string PartialFile::remove_contained_parts() {
  std::string first;
  std::erase_if(earlier_parts_, [&](const EarlierPart& part) {
    const bool is_removed =
        begins_with_file(*file_, *part.file) && file_->sync() && storage_->remove_file(part.path);
    if (is_removed && first.empty()) first = part.path;
    return is_removed;
  });
  return first;
}

void PartialFile::reject_resumed_part() {
  if (!earlier_parts_.empty()) (void)set_aside(earlier_parts_.back().path);
}

void PartialFile::discard() {
  (void)storage_->remove_file(partial_path_);
  file_.reset();
}

Completion PartialFile::write_failure(int error) const {
  return storage_failure("write", partial_path_, error);
}

Outcome<Transferred> PartialFile::commit(const Transferred& result, std::string remark) {
  const auto add_remark = [&](const std::string& more) {
    remark += (remark.empty() ? "" : "; ") + more;
  };
  const auto take_free_name = [&] { return storage_->rename_if_free(partial_path_, path_); };
  FileResult<> named = file_->sync().and_then(take_free_name);
  if (!named && named.error() == EEXIST) {
    const auto older = open_older();
    if (!older) return {Completion(older)};
    // A log that has grown since the last download loses nothing by being replaced.
    const bool loses_nothing =
        !older.value ||
        ((if_different_ == IfDifferent::keep_both || older.value->size() == file_->size()) &&
         begins_with_file(*file_, *older.value));
    if (loses_nothing || if_different_ == IfDifferent::replace) {
      named = storage_->rename(partial_path_, path_);
    } else if (if_different_ == IfDifferent::refuse) {
      discard();
      return refusal();
    } else {
      named = set_aside(path_).and_then([&](const std::string& aside) {
        add_remark(fmt::format("the older {} is kept as {}", path_, aside));
        return take_free_name();
      });
    }
  }
  if (!named) return {storage_failure("write", path_, named.error())};
  remove_contained_parts();
  for (const EarlierPart& part : earlier_parts_)
    add_remark(part.path + " holds something else, and was kept");
  earlier_parts_.clear();
  file_.reset();
  return {confirmed(std::move(remark)), result};
}

FileResult<std::string> PartialFile::set_aside(const std::string& path) {
  for (unsigned number = 1;; ++number) {
    std::string aside = with_infix(path, fmt::format(".old{}", number));
    const FileResult<> moved = storage_->rename_if_free(path, aside);
    if (moved) return aside;
    if (moved.error() != EEXIST) return tl::unexpected(moved.error());
  }
}

}  // namespace mavloom::service
