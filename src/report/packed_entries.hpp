#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "report/entry.hpp"

namespace mavloom::reports {

/// Holds many entries of one file in a fifth of the JSON that `write_entry` needs, as what they
/// have in common is written once. web/src/flight/saved.ts unpacks them.
///
///     types    [{kind, name, source, doubtful, fields: [{name, unit, multiplier}]}]
///     layouts  [{length, fields: [[start, length]], left_out: [[start, length]]}]
///     rows     [[offset, type, layout, hex, each field's text…]]
///
/// A start counts from the entry's first byte.
class PackedEntries {
 public:
  /// Entries must come in the order of their offsets.
  void add(const ShownEntry& entry);

  std::string to_json() const;

 private:
  // A JSON array in which no value is repeated.
  struct DistinctValues {
    std::map<std::string, std::size_t> indices;
    std::string json;

    std::size_t index_of(const std::string& value);
  };

  DistinctValues types_;
  DistinctValues layouts_;
  std::string rows_;
};

}  // namespace mavloom::reports
