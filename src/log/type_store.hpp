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
  /// Null if its records have no time.
  const Field* time_field = nullptr;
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
