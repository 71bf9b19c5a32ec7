#pragma once

#include <algorithm>
#include <mutex>
#include <new>
#include <string>
#include <string_view>

#include "mavloom/log/byte_source.hpp"
#include "reading.hpp"

namespace mavloom::log {

/// A log in memory that is read as a file is, in pieces of any size.
class PiecewiseSource final : public ByteSource {
 public:
  PiecewiseSource(std::string_view content, std::size_t piece) : content_(content), piece_(piece) {}

  std::string name() const override { return "the card"; }
  std::uint64_t size() const override { return content_.size(); }
  std::size_t piece_size() const override { return piece_; }

  std::size_t largest_read = 0;
  std::size_t reads_left = SIZE_MAX;
  std::uint64_t throws_from = UINT64_MAX;  ///< A read from this offset on throws `bad_alloc`.

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override {
    const std::scoped_lock lock(mutex_);
    if (offset >= throws_from) throw std::bad_alloc();
    if (reads_left-- == 0) return fail(ErrorCode::io, "it was pulled out");
    largest_read = std::max(largest_read, out.size());
    std::ranges::copy(content_.substr(offset, out.size()), out.begin());
    return {};
  }

  std::string_view content_;
  std::size_t piece_;
  std::mutex mutex_;
};

inline bool is_same_entry(const Entry& whole, const Entry& windowed) {
  const Record& one = whole.record;
  const Record& other = windowed.record;
  if (whole.kind != windowed.kind || one.range() != other.range()) return false;
  if (whole.kind == Entry::Kind::damage) {
    return whole.damage == windowed.damage &&
           as_text(one.bytes).starts_with(as_text(other.bytes)) &&
           other.bytes.size() >= std::min(one.bytes.size(), Record::min_damage_bytes);
  }
  if (whole.kind == Entry::Kind::header ? whole.label != windowed.label
                                        : one.type->name != other.type->name)
    return false;
  return as_text(one.bytes) == as_text(other.bytes) &&
         as_text(one.payload) == as_text(other.payload) && one.time_us == other.time_us &&
         one.utc_us == other.utc_us && one.epoch == other.epoch &&
         one.time_origin == other.time_origin && one.is_doubtful == other.is_doubtful &&
         one.boot_us == other.boot_us && one.epoch_cause == other.epoch_cause &&
         one.source == other.source && one.sets_utc == other.sets_utc;
}

}  // namespace mavloom::log
