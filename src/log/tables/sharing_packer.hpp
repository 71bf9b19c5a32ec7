#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/base/compact_integers.hpp"

namespace mavloom::log {

/// Packs a list of numbers. If it proves equal to an earlier list, it shares that one's memory.
class SharingPacker {
 public:
  /// `earlier` may be null, and must outlive this.
  explicit SharingPacker(const base::CompactIntegers* earlier = nullptr) : earlier_(earlier) {}

  /// As `CompactIntegers::append_block`.
  void append_block(std::span<const std::uint64_t> numbers);
  base::CompactIntegers finish();

 private:
  bool continues_earlier(std::span<const std::uint64_t> numbers) const;
  void stop_sharing();

  const base::CompactIntegers* earlier_;  // It is null once the lists differ.
  std::size_t equal_count_ = 0;
  base::CompactIntegers own_;
};

}  // namespace mavloom::log
