#include "report/merged_streams.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

namespace mavloom::reports {
namespace {

auto merge_order_of(StreamRecord record) {
  const auto [stream, index] = record;
  return std::tuple(stream->times[index], stream->file, stream->table->offsets[stream->row(index)]);
}

std::size_t count_in_stream_before(const Stream& stream, StreamRecord record) {
  const auto order = merge_order_of(record);
  const auto is_before = [&](const double& time) {
    return merge_order_of({&stream, static_cast<std::size_t>(&time - stream.times.data())}) < order;
  };
  return std::ranges::partition_point(stream.times, is_before) - stream.times.begin();
}

}  // namespace

std::optional<StreamRecord> find_record(std::span<const Stream> streams, std::size_t file,
                                        std::uint64_t offset) {
  for (const Stream& stream : streams) {
    const std::size_t rows_begun = stream.table->first_row_from(offset + 1);
    if (stream.file != file || rows_begun <= stream.first_row) continue;
    const std::size_t row = rows_begun - 1;
    if (row >= stream.first_row + stream.size() || stream.table->range(row).end() <= offset)
      continue;
    if (stream.sorted_rows.empty()) return StreamRecord{&stream, row - stream.first_row};
    const auto index = std::ranges::find(stream.sorted_rows, row) - stream.sorted_rows.begin();
    return StreamRecord{&stream, static_cast<std::size_t>(index)};
  }
  return std::nullopt;
}

MergedStreams::MergedStreams(std::vector<const Stream*> streams) : streams_(std::move(streams)) {
  std::ranges::sort(streams_);
  streams_.erase(std::ranges::unique(streams_).begin(), streams_.end());
}

std::size_t MergedStreams::size() const {
  std::size_t count = 0;
  for (const Stream* stream : streams_) count += stream->size();
  return count;
}

std::size_t MergedStreams::count_before(double time) const {
  std::size_t count = 0;
  for (const Stream* stream : streams_) count += stream->first_from(time);
  return count;
}

std::size_t MergedStreams::count_before(StreamRecord record) const {
  std::size_t count = 0;
  for (const Stream* stream : streams_) count += count_in_stream_before(*stream, record);
  return count;
}

// Returns how many records of each stream come before that place of the list. Each is known to lie
// between `low` and `high`, and the record in the middle of the widest range narrows them all.
std::vector<std::size_t> MergedStreams::indices_at(std::size_t place) const {
  std::vector<std::size_t> low(streams_.size());
  std::vector<std::size_t> high(streams_.size());
  std::vector<std::size_t> before(streams_.size());
  std::ranges::transform(streams_, high.begin(), &Stream::size);
  while (low != high) {
    std::size_t widest = 0;
    for (std::size_t i = 1; i < streams_.size(); ++i) {
      if (high[i] - low[i] > high[widest] - low[widest]) widest = i;
    }
    const StreamRecord middle{streams_[widest], std::midpoint(low[widest], high[widest] - 1)};
    for (std::size_t i = 0; i < streams_.size(); ++i)
      before[i] = count_in_stream_before(*streams_[i], middle);
    if (std::reduce(before.begin(), before.end()) < place) {
      low = before;
      ++low[widest];
    } else {
      high = before;
    }
  }
  return low;
}

std::vector<StreamRecord> MergedStreams::slice(std::size_t first, std::size_t count) const {
  const auto is_later = [](StreamRecord one, StreamRecord other) {
    return merge_order_of(one) > merge_order_of(other);
  };
  std::priority_queue<StreamRecord, std::vector<StreamRecord>, decltype(is_later)> next(is_later);
  const std::vector<std::size_t> indices = indices_at(first);
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    if (indices[i] < streams_[i]->size()) next.push({streams_[i], indices[i]});
  }
  std::vector<StreamRecord> records;
  while (records.size() < count && !next.empty()) {
    const auto [stream, index] = records.emplace_back(next.top());
    next.pop();
    if (index + 1 < stream->size()) next.push({stream, index + 1});
  }
  return records;
}

}  // namespace mavloom::reports
