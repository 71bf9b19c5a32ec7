#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Numbers the streams of a log, from 0, as they appear. A stream is a type, sender and instance.
class StreamMap {
 public:
  /// What all streams past `max_streams` get.
  static constexpr std::size_t max_streams = 0xFFFF;

  std::size_t number_of(const Record& record) {
    const RecordType& type = *record.type;
    const std::uint64_t sender =
        record.source ? record.source->system << 8U | record.source->component : 0;
    const Key key{(type.index + 1) << 40U | sender,
                  type.instance_field != nullptr ? record.instance() : 0};
    const std::uint64_t mixed = (key.first + (key.second << 20U)) * 0x9E37'79B9'7F4A'7C15;
    Slot& slot = cache_[mixed >> (64U - cache_bits)];
    if (slot.key != key) [[unlikely]]
      slot = {key, look_up(key)};
    return slot.number;
  }

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct Slot {
    Key key;
    std::size_t number = 0;
  };
  static constexpr unsigned cache_bits = 12;

  std::size_t look_up(const Key& key) {
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
    if (numbers_.size() == max_streams) return max_streams;
    return numbers_.emplace(key, numbers_.size()).first->second;
  }

  std::vector<Slot> cache_ = std::vector<Slot>(std::size_t{1} << cache_bits);
  std::map<Key, std::size_t> numbers_;
};

}  // namespace mavloom::log
