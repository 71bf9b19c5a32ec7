#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// A record type, with what its parser needs to know of it.
struct Layout : RecordType {
  void set_time_field(const RecordField* field) {
    time_field = field;
    time_offset = field == nullptr ? 0 : field->offset;
    has_wide_time = field != nullptr && field->type >= StoredType::uint64;
  }

  void set_instance_field(const RecordField* field) {
    instance_field = field;
    const bool is_byte =
        field != nullptr && field->type == StoredType::uint8 && encoding == Encoding::binary;
    instance_offset = is_byte ? field->offset : 0;
    instance_mask = is_byte ? 0xFF : 0;
    has_wide_instance = field != nullptr && !is_byte;
  }

  /// Tells whether a record of this type in an on-board log can be a `PlainRecord`.
  bool has_plain_onboard_records() const {
    return time_field != nullptr && !needs_inspection && !has_wide_instance;
  }

  /// Types with and without instances alternate unpredictably. A mask lets both take one branch.
  std::uint8_t byte_instance(wire::Bytes payload) const {
    if (instance_offset >= payload.size()) [[unlikely]]
      return 0;
    return payload[instance_offset] & instance_mask;
  }

  /// It is null if its records have no time.
  const RecordField* time_field = nullptr;
  // These copy parts of the two fields, to save every record two loads from memory.
  std::uint32_t time_offset = 0;
  std::uint32_t instance_offset = 0;
  std::uint8_t instance_mask = 0;  ///< It is 0 unless the instance is one byte.
  bool has_wide_instance = false;
  bool has_wide_time = false;

  std::int64_t microseconds_per_tick = 1;
  /// It says whether a parser must look into its records, for a definition or for UTC.
  bool needs_inspection = false;
  /// This is the size of the shortest payload that is whole.
  std::size_t min_size = 0;
  /// This is a ULog type's size without its trailing padding, which PX4 does not write.
  std::size_t written_size = 0;
};

/// The types of one log, shared by all passes over it.
class TypeStore {
 public:
  /// Past either limit, a definition is ignored and its records are reported as unknown.
  static constexpr std::size_t max_types = 10'000;
  static constexpr std::size_t max_fields = 200'000;

  /// `key` stands for a definition's content. It returns null if it has not been added.
  Layout* find(std::string_view key) {
    const auto found = layouts_.find(key);
    return found == layouts_.end() ? nullptr : &found->second;
  }

  /// Returns an empty type for the caller to fill in, or null past the limit.
  Layout* add(std::string key) {
    if (!allows(layouts_.size() + 1, max_types, "types")) return nullptr;
    const std::size_t index = layouts_.size();
    Layout& layout = layouts_[std::move(key)];
    layout.index = index;
    return &layout;
  }

  /// Counts fields about to be made. It returns false past the limit.
  bool reserve_fields(std::size_t count) { return allows(fields_ += count, max_fields, "fields"); }

  /// Tells whether `amount` is within `limit`. If not, that limit is remembered, to tell the user.
  bool allows(std::size_t amount, std::size_t limit, std::string_view unit) {
    if (amount > limit) [[unlikely]]
      passed_limits_.emplace(unit, limit);
    return amount <= limit;
  }

  /// The key is the limit's unit, such as "types".
  const std::map<std::string_view, std::size_t>& passed_limits() const { return passed_limits_; }

 private:
  std::map<std::string, Layout, std::less<>> layouts_;
  std::size_t fields_ = 0;
  std::map<std::string_view, std::size_t> passed_limits_;
};

}  // namespace mavloom::log
