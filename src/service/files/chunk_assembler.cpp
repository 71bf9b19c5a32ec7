#include "service/files/chunk_assembler.hpp"

#include <algorithm>

namespace mavloom::service {

FileResult<bool> ChunkAssembler::add(std::uint64_t offset, wire::Bytes bytes) {
  std::uint64_t end = offset + bytes.size();
  if (end > whole_ + max_lead) return false;

  const auto next = waiting_.upper_bound(std::max(offset, whole_));
  const auto before = next == waiting_.begin() ? waiting_.end() : std::prev(next);
  const bool has_before = before != waiting_.end();
  const std::uint64_t known = has_before ? before->first + before->second.size() : whole_;
  const std::uint64_t begin = std::max(offset, known);
  if (next != waiting_.end()) end = std::min(end, next->first);
  if (begin >= end) return false;

  auto& run = has_before && begin == known ? before->second : waiting_[begin];
  run.insert(run.end(), bytes.data() + (begin - offset), bytes.data() + (end - offset));
  waiting_bytes_ += end - begin;
  frontier_ = std::max(frontier_, end);

  while (!waiting_.empty() && waiting_.begin()->first == whole_) {
    const auto& ready = waiting_.begin()->second;
    if (const auto written = file_->write(whole_, ready); !written) {
      return tl::unexpected(written.error());
    }
    whole_ += ready.size();
    waiting_bytes_ -= ready.size();
    waiting_.erase(waiting_.begin());
  }
  return true;
}

std::vector<std::uint64_t> ChunkAssembler::missing(std::size_t step, std::size_t count) const {
  std::vector<std::uint64_t> offsets;
  std::uint64_t at = whole_;
  for (const auto& [begin, run] : waiting_) {
    for (; at < begin; at += step) {
      if (offsets.size() == count) return offsets;
      offsets.push_back(at);
    }
    at = begin + run.size();
  }
  return offsets;
}

}  // namespace mavloom::service
