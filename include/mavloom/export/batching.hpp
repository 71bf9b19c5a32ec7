#pragma once

#include <cstddef>

namespace mavloom::exports {

/// How an export shares its work. The caller's thread reads the log and calls the sink, and batches
/// of records are turned into text on all threads. The output is the same for any values.
struct Batching {
  /// How many threads make text, the caller's included. 0 takes one for each core, up to four.
  /// Unless it is 1, other threads also read a long log ahead.
  unsigned threads = 0;
  /// About how much memory a batch takes. There are four batches for each thread, and one more.
  std::size_t batch_bytes = std::size_t{512} << 10U;
};

}  // namespace mavloom::exports
