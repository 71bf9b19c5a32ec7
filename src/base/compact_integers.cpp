#include "mavloom/base/compact_integers.hpp"

#include <algorithm>
#include <bit>
#include <memory_resource>
#include <utility>

namespace mavloom::base {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr unsigned bits_in_word = 64;
// A wider distance that starts late in a byte would not fit one word, so it takes a whole word.
constexpr unsigned max_packed_width = bits_in_word - 8;
constexpr std::uint8_t zero_word[sizeof(std::uint64_t)] = {};

std::int32_t slope_of(std::span<const std::uint64_t> numbers) {
  if (numbers.size() < 2) return 0;
  const auto rise = static_cast<std::int64_t>(numbers.back() - numbers.front());
  const std::int64_t slope = rise / (std::ssize(numbers) - 1);
  return std::in_range<std::int32_t>(slope) ? static_cast<std::int32_t>(slope) : 0;
}

// Each step writes a whole word, of which the next step keeps the bytes that are full.
void write_distances(std::span<const std::uint64_t> numbers, std::uint64_t line, std::uint64_t step,
                     unsigned width, std::uint8_t* out) {
  std::uint64_t word = 0;
  unsigned filled = 0;
  for (const std::uint64_t number : numbers) {
    word |= (number - std::exchange(line, line + step)) << filled;
    std::memcpy(out, &word, sizeof word);
    filled += width;
    out += filled / 8;
    word = width == bits_in_word ? 0 : word >> filled / 8 * 8;
    filled %= 8;
  }
}

}  // namespace

// The blocks of one list lie in a few large allocations, which leave no small holes when they go.
struct CompactIntegers::Storage : std::pmr::monotonic_buffer_resource {};

void CompactIntegers::append_block(std::span<const std::uint64_t> numbers) {
  if (numbers.empty()) return;
  packed_count_ += numbers.size();
  Block& block = blocks_.emplace_back(Block{zero_word, numbers.front(), 0, slope_of(numbers), 0});
  if (std::ranges::equal(numbers.subspan(1), numbers.first(numbers.size() - 1))) return;

  const auto step = static_cast<std::uint64_t>(block.slope);
  std::uint64_t line = block.base;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (const std::uint64_t number : numbers) {
    const auto distance = static_cast<std::int64_t>(number - std::exchange(line, line + step));
    lowest = std::min(lowest, distance);
    highest = std::max(highest, distance);
  }
  const auto range = static_cast<std::uint64_t>(highest) - static_cast<std::uint64_t>(lowest);
  if (range == 0) return;
  block.base += static_cast<std::uint64_t>(lowest);
  block.width = static_cast<std::uint32_t>(std::bit_width(range));
  if (block.width > max_packed_width) block.width = bits_in_word;
  block.mask = UINT64_MAX >> (bits_in_word - block.width);

  if (storage_ == nullptr) storage_ = std::make_shared<Storage>();
  auto* bits = static_cast<std::uint8_t*>(
      storage_->allocate(numbers.size() * block.width / 8 + sizeof zero_word, 1));
  write_distances(numbers, block.base, step, block.width, bits);
  block.bits = bits;
}

void CompactIntegers::pack_rest() {
  append_block(unpacked_);
  unpacked_.clear();
}

void CompactIntegers::finish() {
  pack_rest();
  unpacked_.shrink_to_fit();
  blocks_.shrink_to_fit();
}

std::size_t CompactIntegers::size_in_bytes() const {
  std::size_t bytes = 0;
  for (const Block& block : blocks_) bytes += sizeof block + block_size * block.width / 8;
  return bytes;
}

std::size_t CompactIntegers::search(std::uint64_t limit, std::size_t begin, std::size_t end) const {
  while (begin < end) {
    const std::size_t middle = begin + (end - begin) / 2;
    if ((*this)[middle] <= limit) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

std::size_t CompactIntegers::count_up_to(std::uint64_t limit, std::size_t hint) const {
  constexpr std::size_t max_single_steps = 32;
  if (hint > 0 && (*this)[hint - 1] > limit) return search(limit, 0, hint - 1);
  const std::size_t near_end = std::min(hint + max_single_steps, packed_count_);
  for (; hint < near_end; ++hint) {
    if ((*this)[hint] > limit) return hint;
  }
  std::size_t step = max_single_steps;
  while (hint + step < packed_count_ && (*this)[hint + step] <= limit)
    hint += std::exchange(step, 4 * step);
  return search(limit, hint, std::min(hint + step, packed_count_));
}

}  // namespace mavloom::base
