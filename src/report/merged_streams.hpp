#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "report/streams.hpp"

namespace mavloom::reports {

/// The record at `stream->times[index]`.
struct StreamRecord {
  const Stream* stream = nullptr;
  std::size_t index = 0;
};

/// Finds the record that holds a byte of a file.
std::optional<StreamRecord> find_record(std::span<const Stream> streams, std::size_t file,
                                        std::uint64_t offset);

/// The records of several streams as one list, by time and then by their place in the files. It is
/// never built, so any part of it is found in logarithmic time.
class MergedStreams {
 public:
  /// A stream that is given twice counts once.
  explicit MergedStreams(std::vector<const Stream*> streams);

  std::size_t size() const;

  /// How many records of the list come before a time.
  std::size_t count_before(double time) const;
  /// How many come before a record, which need not be one of the list's.
  std::size_t count_before(StreamRecord record) const;

  /// Up to `count` records, from the place `first` on.
  std::vector<StreamRecord> slice(std::size_t first, std::size_t count) const;

 private:
  std::vector<std::size_t> indices_at(std::size_t place) const;

  std::vector<const Stream*> streams_;
};

}  // namespace mavloom::reports
