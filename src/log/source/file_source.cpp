#include "log/source/file_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "log/source/fingerprint.hpp"

namespace mavloom::log {
namespace {

constexpr std::size_t fingerprinted_block_size = std::size_t{16} << 10U;
static_assert(ByteSource::default_piece_size % fingerprinted_block_size == 0);

// The sampled blocks are spread over the file, and read on opening and after each change.
constexpr std::size_t sampled_blocks = 8;
// A follower asks many times a second, so it checks a long log in parts of 4 MiB.
constexpr std::size_t blocks_confirmed_per_growth = 256;

constexpr std::chrono::milliseconds growth_poll_interval{1};
constexpr int max_growth_polls = 300;

std::size_t blocks_in(std::uint64_t size) {
  return (size + fingerprinted_block_size - 1) / fingerprinted_block_size;
}

tl::unexpected<Error> changed_while_open(std::string_view how) {
  return fail(ErrorCode::changed,
              fmt::format("it has changed while it was open (it was {}): open it again", how));
}

// `cp` shortens a file before it fills it, so a rewrite may first show as a shorter file.
tl::unexpected<Error> was_shortened() { return changed_while_open("shortened or overwritten"); }
tl::unexpected<Error> was_overwritten() { return changed_while_open("overwritten"); }

}  // namespace

Result<std::shared_ptr<FileSource>> FileSource::open(const std::string& path) {
  const std::string name = path == standard_input_path ? "standard input" : path;
  const auto unreadable = [&](const Error& cause) {
    return fail(cause.code, fmt::format("cannot read {}: {}", name, cause.message));
  };
  auto file = RegularFile::open(path);
  if (!file) return unreadable(file.error());
  const auto status = file->status();
  if (!status) return unreadable(status.error());
  auto source = std::make_shared<FileSource>(name, std::move(*file), *status);
  if (const Result<> sampled = source->read_samples(); !sampled) return unreadable(sampled.error());
  return source;
}

FileSource::FileSource(std::string path, RegularFile file, Status status)
    : path_(std::move(path)),
      file_(std::move(file)),
      size_(status.size),
      fingerprints_(blocks_in(size_)),
      status_(status) {}

Result<> FileSource::fetch(std::uint64_t offset, std::span<std::uint8_t> out) {
  std::vector<std::uint8_t> room;
  while (!out.empty()) {
    const std::size_t block = offset / fingerprinted_block_size;
    const std::size_t skipped = offset % fingerprinted_block_size;
    const bool reaches_end = offset + out.size() == size_;
    std::size_t count = out.size() - (reaches_end ? 0 : out.size() % fingerprinted_block_size);
    if (skipped == 0 && count > 0) {
      if (Result<> read = read_blocks(block, out.first(count)); !read) return read;
    } else {
      const auto whole = read_block(block, room);
      if (!whole) return fail(whole.error());
      count = std::min(out.size(), whole->size() - skipped);
      std::ranges::copy(whole->subspan(skipped, count), out.begin());
    }
    offset += count;
    out = out.subspan(count);
  }
  // The status is taken after the read, so that it shows any write that the read may have met.
  const std::scoped_lock lock(status_mutex_);
  return notice_change();
}

Result<> FileSource::find_change() {
  const std::scoped_lock lock(status_mutex_);
  return notice_change().and_then([&] { return confirm_blocks(fingerprints_.size()); });
}

Result<> FileSource::grow() {
  const std::scoped_lock lock(status_mutex_);
  if (file_.is_other_file_at(path_)) return changed_while_open("replaced");
  Result<> same =
      notice_change().and_then([&] { return confirm_blocks(blocks_confirmed_per_growth); });
  if (!same || status_.size == size_) return same;

  // A short last block gets a new fingerprint, from the same read that confirms its old one.
  const std::size_t last = size_ / fingerprinted_block_size;
  const std::size_t old_length = size_ % fingerprinted_block_size;
  std::vector<std::atomic<std::uint64_t>> longer(blocks_in(status_.size));
  for (std::size_t i = 0; i < last; ++i)
    longer[i].store(fingerprints_[i], std::memory_order_relaxed);
  const auto old_fingerprints = std::exchange(fingerprints_, std::move(longer));
  size_ = status_.size;
  std::vector<std::uint8_t> room;
  const auto block = read_block(last, room);
  if (!block) return fail(block.error());
  if (old_length > 0 && fingerprint_of(block->first(old_length)) != old_fingerprints[last])
    return was_overwritten();
  return read_samples();
}

Result<> FileSource::read_blocks(std::size_t first, std::span<std::uint8_t> out) {
  const auto is_whole = file_.read(std::uint64_t{first} * fingerprinted_block_size, out);
  if (!is_whole) return fail(is_whole.error());
  if (!*is_whole) return was_shortened();
  for (std::size_t index = first; !out.empty(); ++index) {
    const wire::Bytes block = out.first(std::min(out.size(), fingerprinted_block_size));
    const std::uint64_t found = fingerprint_of(block);
    std::uint64_t known = 0;
    if (!fingerprints_[index].compare_exchange_strong(known, found) && known != found)
      return was_overwritten();
    out = out.subspan(block.size());
  }
  return {};
}

Result<wire::Bytes> FileSource::read_block(std::size_t index, std::vector<std::uint8_t>& room) {
  const std::uint64_t rest = size_ - std::uint64_t{index} * fingerprinted_block_size;
  room.resize(std::min<std::uint64_t>(rest, fingerprinted_block_size));
  return read_blocks(index, room).map([&] { return wire::Bytes(room); });
}

Result<> FileSource::notice_change() {
  const auto now = file_.status();
  if (!now) return fail(now.error());
  if (*now == status_) return {};
  if (now->size < size_) return was_shortened();
  const Status before = std::exchange(status_, *now);
  unconfirmed_blocks_ = fingerprints_.size();
  if (now->size > before.size) {
    has_grown_ = true;
    // A log that is being recorded changes between any two reads, so the other blocks must wait.
    return read_samples();
  }
  if (Result<> same = confirm_blocks(fingerprints_.size()); !same) return same;
  const bool has_unread = std::ranges::any_of(fingerprints_, [](auto& each) { return each == 0; });
  if (has_grown_ || !has_unread || now->written_ns == before.written_ns) return {};
  // Something was written, and not at the end: it may lie in a block that has no fingerprint yet.
  const auto grows = is_about_to_grow();
  if (!grows) return fail(grows.error());
  return *grows ? Result<>() : was_overwritten();
}

Result<> FileSource::read_samples() {
  const std::uint64_t blocks = fingerprints_.size();
  const std::uint64_t count = std::min<std::uint64_t>(blocks, sampled_blocks);
  std::vector<std::uint8_t> room;
  for (std::uint64_t i = 0; i < count; ++i) {
    const auto block = read_block(i == 0 ? 0 : i * (blocks - 1) / (count - 1), room);
    if (!block) return fail(block.error());
  }
  return {};
}

Result<> FileSource::confirm_blocks(std::size_t max_count) {
  std::vector<std::uint8_t> room;
  for (; max_count > 0 && unconfirmed_blocks_ > 0; --max_count, --unconfirmed_blocks_) {
    const std::size_t index = next_to_confirm_ % fingerprints_.size();
    next_to_confirm_ = index + 1;
    if (fingerprints_[index] == 0) continue;
    if (const auto block = read_block(index, room); !block) return fail(block.error());
  }
  return {};
}

// The system moves a file's time before its size, so the start of an append looks like a rewrite.
Result<bool> FileSource::is_about_to_grow() const {
  for (int i = 0; i < max_growth_polls; ++i) {
    const auto now = file_.status();
    if (!now) return fail(now.error());
    if (now->size != status_.size) return now->size > status_.size;
    std::this_thread::sleep_for(growth_poll_interval);
  }
  return false;
}

Result<std::shared_ptr<ByteSource>> open_file(const std::string& path) {
  return FileSource::open(path);
}

}  // namespace mavloom::log
