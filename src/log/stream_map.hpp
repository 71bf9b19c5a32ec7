#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "log/plain_record.hpp"
#include "log/type_store.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Holds a `State` for each stream of a log: each type, sender and instance.
template <class State>
class StreamMap {
 public:
  /// Returns null for a stream that has not been added.
  State* find(const Record& record) {
    const Key key = key_of(record);
    Slot& slot = slot_for(key.first + key.second);
    if (slot.key == key) [[likely]]
      return slot.state;
    return find_uncached(key, slot);
  }

  State* find(const PlainRecord& record) {
    const std::uint64_t word = word_of(*record.type, record.clock->sender, record.instance);
    Slot& slot = slot_for(word);
    if (slot.key.first != word) [[unlikely]]
      return find_uncached({word, 0}, slot);
    return slot.state;
  }

  State& add(const Record& record, State state) {
    return states_.emplace(key_of(record), std::move(state)).first->second;
  }

  std::size_t size() const { return states_.size(); }
  auto begin() { return states_.begin(); }
  auto end() { return states_.end(); }

 private:
  // The first word is the whole key, unless the instance is more than a byte. Then it has
  // `wide_instance` in that place, and the second is the instance.
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  static constexpr std::uint64_t wide_instance = 256;
  struct Slot {
    Key key{UINT64_MAX, 0};
    State* state = nullptr;
  };
  static constexpr unsigned cache_bits = 12;

  static std::uint64_t word_of(const Layout& layout, std::uint64_t sender, std::uint64_t instance) {
    return std::uint64_t{layout.index} << 32U | sender << 16U | instance;
  }

  [[gnu::always_inline]] static Key key_of(const Record& record) {
    const auto& layout = static_cast<const Layout&>(*record.type);
    const std::uint16_t sender = record.source ? sender_key(*record.source) : 0;
    if (!layout.has_wide_instance) [[likely]]
      return {word_of(layout, sender, layout.byte_instance(record.payload)), 0};
    const std::uint64_t instance = record.instance();
    if (instance < wide_instance) return {word_of(layout, sender, instance), 0};
    return {word_of(layout, sender, wide_instance), instance};
  }

  Slot& slot_for(std::uint64_t word) {
    constexpr std::uint64_t odd_factor = 0x9E37'79B9'7F4A'7C15;
    return cache_[word * odd_factor >> (64U - cache_bits)];
  }

  [[gnu::noinline]] State* find_uncached(Key key, Slot& slot) {
    const auto found = states_.find(key);
    if (found == states_.end()) return nullptr;
    slot = {key, &found->second};
    return slot.state;
  }

  std::vector<Slot> cache_ = std::vector<Slot>(std::size_t{1} << cache_bits);
  std::map<Key, State> states_;
};

}  // namespace mavloom::log
