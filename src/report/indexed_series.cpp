#include "report/indexed_series.hpp"

#include <utility>

namespace mavloom::reports {
namespace {

// A bucket scans about one block's worth of points at its ends, and the tree has two nodes a block.
constexpr std::size_t points_in_block = 32;

}  // namespace

IndexedSeries::IndexedSeries(Series series)
    : series_(std::move(series)),
      gap_s_(shortest_gap(series_)),
      block_count_(series_.size() / points_in_block),
      nodes_(2 * block_count_) {
  for (std::size_t block = 0; block < block_count_; ++block) {
    nodes_[block_count_ + block] =
        scan_extremes(series_, block * points_in_block, (block + 1) * points_in_block);
  }
  for (std::size_t node = block_count_; node-- > 1;) {
    nodes_[node] = nodes_[2 * node];
    nodes_[node].merge(nodes_[2 * node + 1]);
  }
}

std::size_t IndexedSeries::size_in_bytes() const {
  return nodes_.size() * sizeof(Extremes) + series_.computed_bytes();
}

Extremes IndexedSeries::extremes_in(std::size_t begin, std::size_t end) const {
  const std::size_t first_block = (begin + points_in_block - 1) / points_in_block;
  const std::size_t end_block = end / points_in_block;
  if (first_block >= end_block) return scan_extremes(series_, begin, end);
  Extremes found = scan_extremes(series_, begin, first_block * points_in_block);
  found.merge(scan_extremes(series_, end_block * points_in_block, end));
  std::size_t left = block_count_ + first_block;
  std::size_t right = block_count_ + end_block;
  for (; left < right; left /= 2, right /= 2) {
    if (left % 2 == 1) found.merge(nodes_[left++]);
    if (right % 2 == 1) found.merge(nodes_[--right]);
  }
  return found;
}

std::vector<std::size_t> IndexedSeries::pick(std::span<const ChartWindow> windows) const {
  return pick_records(series_, windows, gap_s_, [this](std::size_t begin, std::size_t end) {
    return extremes_in(begin, end);
  });
}

void IndexedSeries::write(base::JsonWriter& json, std::span<const ChartWindow> windows) const {
  write_picked_records(json, series_, pick(windows), gap_s_);
}

}  // namespace mavloom::reports
