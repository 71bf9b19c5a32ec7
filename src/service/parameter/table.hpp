#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "mavloom/service/parameter/server.hpp"

namespace mavloom::service {

/// Holds a server's parameters, and saves their changes to its store.
class ParameterTable {
 public:
  struct Entry {
    Parameter parameter;
    ParameterRules rules;
    std::uint16_t index = 0;
    std::uint16_t plain_index = 0;  ///< Among those that PARAM_VALUE can carry.

    bool allows(const ParameterValue& value) const;
  };

  /// Called when a write has been stored and has taken effect, or has failed.
  std::function<void(const Entry&, bool is_stored)> on_written;
  std::function<void(const Error&)> on_error;

  Result<> use_store(std::unique_ptr<Store> store);
  Result<> declare(const Parameter& initial, const ParameterRules& rules);

  std::size_t count(bool extended) const { return extended ? entries_.size() : plain_.size(); }
  const Entry& at(std::size_t index, bool extended) const {
    return entries_[extended ? index : plain_[index]];
  }
  const Entry* find(std::string_view name) const;

  /// The hash as PX4 computes it: over names and values, in the order of the names.
  std::uint32_t hash() const;

  /// Takes effect at once, and is stored soon.
  void set(const Entry& entry, const ParameterValue& value);

  /// Takes effect once it is stored, so that nobody reads a value that a restart would undo.
  void write(const Entry& entry, const ParameterValue& value);
  bool is_writing(const Entry& entry) const;

 private:
  using Values = std::map<std::string, ParameterValue>;

  void restore(Entry& entry) const;
  void save();
  void on_saved(const Result<>& result);

  std::deque<Entry> entries_;
  std::vector<std::size_t> plain_;
  std::map<std::string, std::size_t, std::less<>> places_;
  Values changed_;  // What differs from the program's defaults, or did in an earlier run.
  Values waiting_;
  Values saving_;
  bool is_saving_ = false;
  bool needs_saving_ = false;
  std::unique_ptr<Store> store_;
};

}  // namespace mavloom::service
