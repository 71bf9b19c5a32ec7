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
  void set_time_field(const Field* field) {
    time_field = field;
    time_offset = field == nullptr ? 0 : field->offset;
    has_wide_time = field != nullptr && field->type >= FieldType::uint64;
  }

  void set_instance_field(const Field* field) {
    instance_field = field;
    const bool is_byte =
        field != nullptr && field->type == FieldType::uint8 && encoding == Encoding::binary;
    instance_offset = is_byte ? field->offset : 0;
    instance_mask = is_byte ? 0xFF : 0;
    has_wide_instance = field != nullptr && !is_byte;
  }

  /// Null if its records have no time.
  const Field* time_field = nullptr;
  // Every record needs these of its two fields, which would be two more loads from the cache away.
  std::uint32_t time_offset = 0;
  std::uint32_t instance_offset = 0;
  std::uint8_t instance_mask = 0;  ///< 0 unless the instance is one byte, as nearly all are.
  bool has_wide_instance = false;
  bool has_wide_time = false;

  std::int64_t microseconds_per_tick = 1;
  /// Whether a parser must look into its records, for a definition or for UTC.
  bool is_special = false;
  /// The shortest payload that is whole.
  std::size_t min_size = 0;
  /// In a ULog: without the padding at the end of the outermost format, as PX4 writes it.
  std::size_t written_size = 0;
};

/// The types of one log, shared by all passes over it.
class TypeStore {
 public:
  /// Past either limit, a definition is ignored and its records are reported as unknown.
  static constexpr std::size_t max_types = 10'000;
  static constexpr std::size_t max_fields = 200'000;

  /// `key` stands for a definition's content. Null if it has not been added.
  Layout* find(std::string_view key) {
    const auto found = layouts_.find(key);
    return found == layouts_.end() ? nullptr : &found->second;
  }

  /// An empty type, for the caller to fill in. Null past the limit.
  Layout* add(std::string key) {
    if (!allows(layouts_.size() + 1, max_types, "types")) return nullptr;
    const std::size_t index = layouts_.size();
    Layout& layout = layouts_[std::move(key)];
    layout.index = index;
    return &layout;
  }

  /// Counts fields about to be made. False past the limit.
  bool reserve_fields(std::size_t count) { return allows(fields_ += count, max_fields, "fields"); }

  /// Whether `amount` is within `limit`. If not, that limit is remembered, to tell the user.
  bool allows(std::size_t amount, std::size_t limit, std::string_view unit) {
    if (amount > limit) [[unlikely]]
      passed_limits_.emplace(unit, limit);
    return amount <= limit;
  }

  /// By their units.
  const std::map<std::string_view, std::size_t>& passed_limits() const { return passed_limits_; }

 private:
  std::map<std::string, Layout, std::less<>> layouts_;
  std::size_t fields_ = 0;
  std::map<std::string_view, std::size_t> passed_limits_;
};

}  // namespace mavloom::log
