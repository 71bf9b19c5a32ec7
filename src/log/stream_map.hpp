#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Holds a `State` for each stream of a log: each type, sender and instance.
template <class State>
class StreamMap {
 public:
  /// Null for a stream that has not been added.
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
    return {(type.index + 1) << 40U | sender, instance_of(record)};
  }

  // Nearly every instance is one byte, which is not worth a call.
  [[gnu::always_inline]] static std::uint64_t instance_of(const Record& record) {
    const Field* field = record.type->instance_field;
    if (field == nullptr) return 0;
    const bool is_byte = field->type == FieldType::uint8 && field->offset < record.payload.size() &&
                         record.type->encoding == RecordType::Encoding::binary;
    return is_byte ? record.payload[field->offset] : record.instance();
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
