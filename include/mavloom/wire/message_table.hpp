#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/wire/message_spec.hpp"

namespace mavloom::wire {

/// Finds a message's spec by its id, in constant time for ids below 65,536. It is a view: the
/// specs and the index must outlive it. It can be built at compile time, to live in flash.
class MessageTable {
 public:
  /// How many elements the index over `specs` needs.
  static constexpr std::size_t index_size(std::span<const MessageSpec> specs) {
    std::size_t pages = 0;
    MessageId previous = direct_ids;
    for (const MessageSpec& spec : specs) {
      if (spec.id < direct_ids && spec.id / page_size != previous / page_size) ++pages;
      previous = spec.id;
    }
    return (first_page + pages) * page_size;
  }

  /// Fills `index`, of `index_size(specs)` zeros. `specs` is sorted by id, at most 65,535 of them.
  static constexpr void build_index(std::span<const MessageSpec> specs,
                                    std::span<std::uint16_t> index) {
    for (std::size_t page = 0; page < page_size; ++page) index[page] = empty_page;
    std::uint16_t next_page = first_page;
    for (std::size_t i = 0; i < specs.size() && specs[i].id < direct_ids; ++i) {
      std::uint16_t& page = index[specs[i].id / page_size];
      if (page == empty_page) page = next_page++;
      index[page * page_size + specs[i].id % page_size] = static_cast<std::uint16_t>(i + 1);
    }
  }

  constexpr MessageTable(std::span<const MessageSpec> specs, std::span<const std::uint16_t> index)
      : specs_(specs), index_(index.data()) {}

  /// The spec of `id`, or null if the table does not have it.
  constexpr const MessageSpec* find(MessageId id) const {
    if (id >= direct_ids) [[unlikely]]
      return search(id);
    const std::size_t slot = index_[index_[id / page_size] * page_size + id % page_size];
    return slot == 0 ? nullptr : &specs_[slot - 1];
  }

  /// All the specs, sorted by id.
  constexpr std::span<const MessageSpec> specs() const { return specs_; }

 private:
  // The index consists of pages of 256 elements. Page 0 maps the high byte of an id to a page. Page
  // 1 stays empty, and serves every unused high byte. Each later page maps a low byte to the
  // position of its spec plus one, or to 0 for an unknown id.
  static constexpr std::size_t page_size = 256;
  static constexpr std::uint16_t empty_page = 1;
  static constexpr std::uint16_t first_page = 2;
  static constexpr MessageId direct_ids = page_size * page_size;

  constexpr const MessageSpec* search(MessageId id) const {
    std::size_t low = 0;
    for (std::size_t high = specs_.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (specs_[middle].id < id) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < specs_.size() && specs_[low].id == id ? &specs_[low] : nullptr;
  }

  std::span<const MessageSpec> specs_;
  const std::uint16_t* index_;
};

/// Every message of the MAVLink project's all.xml. Link `mavloom::messages` for it.
const MessageTable& builtin_messages();

}  // namespace mavloom::wire
