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
  State* find(const Record& record) { return find(key_of(record)); }
  State* find(const PlainRecord& record) {
    return find(key_of(*record.type, record.clock->sender, record.instance));
  }

  State& add(const Record& record, State state) {
    return states_.emplace(key_of(record), std::move(state)).first->second;
  }

  std::size_t size() const { return states_.size(); }
  auto begin() { return states_.begin(); }
  auto end() { return states_.end(); }

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct Slot {
    Key key;
    State* state = nullptr;
  };
  static constexpr unsigned cache_bits = 12;

  static Key key_of(const Layout& layout, std::uint16_t sender, std::uint64_t instance) {
    return {(std::uint64_t{layout.index} + 1) << 40U | sender, instance};
  }

  [[gnu::always_inline]] static Key key_of(const Record& record) {
    const auto& layout = static_cast<const Layout&>(*record.type);
    const std::uint16_t sender = record.source ? sender_key(*record.source) : 0;
    if (layout.has_wide_instance) [[unlikely]]
      return key_of(layout, sender, record.instance());
    return key_of(layout, sender, layout.byte_instance(record.payload));
  }

  [[gnu::always_inline]] State* find(Key key) {
    const std::uint64_t mixed = (key.first + (key.second << 20U)) * 0x9E37'79B9'7F4A'7C15;
    Slot& slot = cache_[mixed >> (64U - cache_bits)];
    if (slot.key == key) [[likely]]
      return slot.state;
    return find_uncached(key, slot);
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
