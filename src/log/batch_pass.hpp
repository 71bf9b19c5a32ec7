#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "log/batches.hpp"
#include "log/source/piece_loader.hpp"

namespace mavloom::log {

/// How many threads are worth starting for a pass over `source`. It is 1 for a short log.
unsigned threads_for(const ByteSource& source);

/// The quickest pass over a whole log. Other threads read and check the pieces ahead, while the
/// calling thread takes all entries in order, and the plain records among them in batches.
class BatchPass {
 public:
  /// `parser` is a new pass over `source`.
  BatchPass(std::unique_ptr<FormatParser> parser, ByteSource& source, unsigned threads);
  BatchPass(const BatchPass&) = delete;
  BatchPass& operator=(const BatchPass&) = delete;

  /// It works as `read_batches`, and throws `SourceFailed`.
  template <class SeeBatch, class SeeEntry>
  void read(SeeBatch see_batch, SeeEntry see_entry) {
    read_batches(
        *parser_,
        [&](const PlainBatch& batch) {
          const PlainRecord& last = batch.records().back();
          advance_to(batch.offset_of(last) + last.length);
          return see_batch(batch);
        },
        [&](const Entry& entry) {
          advance_to(entry.record.range().end());
          return see_entry(entry);
        });
  }

  /// The entries so far end here.
  std::uint64_t given_bytes() const { return given_bytes_; }

 private:
  void advance_to(std::uint64_t offset) {
    given_bytes_ = offset;
    if (loader_) loader_->advance_to(static_cast<std::size_t>(offset));
  }

  std::optional<PieceLoader> loader_;
  std::unique_ptr<FormatParser> parser_;
  std::uint64_t given_bytes_ = 0;
};

}  // namespace mavloom::log
