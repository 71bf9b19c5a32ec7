#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace mavloom::base {

/// A list of 64-bit numbers in few bits each, of which any can be read in constant time. Each block
/// of numbers is stored as its distances from a straight line, so a constant or a steady count
/// takes one bit a number, and times with jitter a byte or two. Signed numbers are cast.
///
/// Add the numbers, call `finish`, and only then read them. Copies share the numbers added so far.
class CompactIntegers {
 public:
  static constexpr std::size_t block_size = 256;

  void push_back(std::uint64_t number) {
    unpacked_.push_back(number);
    if (unpacked_.size() == block_size) pack_rest();
  }
  /// In place of `push_back`. Each call but the last must give `block_size` numbers.
  void append_block(std::span<const std::uint64_t> numbers);
  void finish();

  std::size_t size() const { return packed_count_ + unpacked_.size(); }
  bool empty() const { return size() == 0; }
  /// What the packed numbers take.
  std::size_t size_in_bytes() const;

  [[gnu::always_inline]] std::uint64_t operator[](std::size_t index) const {
    return blocks_[index / block_size].at(index % block_size);
  }

  /// Counts the numbers up to and with `limit`, in a list that never falls. It is quickest if
  /// `hint` is the answer or a little less, as the answer for a slightly lower limit is.
  std::size_t count_up_to(std::uint64_t limit, std::size_t hint = 0) const;
  /// The same without `limit` itself.
  std::size_t count_below(std::uint64_t limit, std::size_t hint = 0) const {
    return limit == 0 ? 0 : count_up_to(limit - 1, hint);
  }

 private:
  struct Block {
    const std::uint8_t* bits;  // A whole word can be read at each distance.
    std::uint64_t base;
    std::uint64_t mask;
    std::int32_t slope;
    std::uint32_t width;

    [[gnu::always_inline]] std::uint64_t at(std::size_t index) const {
      const std::size_t bit = index * width;
      std::uint64_t word = 0;
      std::memcpy(&word, bits + bit / 8, sizeof word);
      return base + static_cast<std::uint64_t>(slope) * index + (word >> bit % 8 & mask);
    }
  };
  struct Storage;

  void pack_rest();
  std::size_t search(std::uint64_t limit, std::size_t begin, std::size_t end) const;

  std::vector<Block> blocks_;
  std::size_t packed_count_ = 0;
  std::vector<std::uint64_t> unpacked_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace mavloom::base
