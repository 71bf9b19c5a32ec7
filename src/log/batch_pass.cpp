#include "log/batch_pass.hpp"

#include <algorithm>
#include <utility>

#include "mavloom/os/parallel.hpp"

namespace mavloom::log {

unsigned threads_for(const ByteSource& source) {
  constexpr std::uint64_t min_pieces_for_threads = 64;
  // Beyond this many, the calling thread and the memory are the limit.
  constexpr unsigned max_threads = 4;
  if (source.size() / source.piece_size() < min_pieces_for_threads) return 1;
  return std::min(os::core_count(), max_threads);
}

BatchPass::BatchPass(std::unique_ptr<FormatParser> parser, ByteSource& source, unsigned threads)
    : parser_(std::move(parser)) {
  if (threads > 1 && source.in_memory().empty()) parser_->use(loader_.emplace(source, threads));
}

}  // namespace mavloom::log
