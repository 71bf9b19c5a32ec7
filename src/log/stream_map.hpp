#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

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
    const std::uint64_t mixed = (key.first + (key.second << 20U)) * 0x9E37'79B9'7F4A'7C15;
    Slot& slot = cache_[mixed >> (64U - cache_bits)];
    if (slot.key == key) [[likely]]
      return slot.state;
    return find_uncached(key, slot);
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

  [[gnu::always_inline]] static Key key_of(const Record& record) {
    const RecordType& type = *record.type;
    const std::uint64_t sender =
        record.source ? record.source->system << 8U | record.source->component : 0;
    return {(std::uint64_t{type.index} + 1) << 40U | sender, instance_of(record)};
  }

  // Types with and without instances alternate unpredictably. A mask lets both take one branch.
  [[gnu::always_inline]] static std::uint64_t instance_of(const Record& record) {
    const auto& layout = static_cast<const Layout&>(*record.type);
    if (layout.has_wide_instance) [[unlikely]]
      return record.instance();
    return layout.instance_offset < record.payload.size()
               ? record.payload[layout.instance_offset] & layout.instance_mask
               : 0;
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
