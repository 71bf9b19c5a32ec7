#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// Tracks which items of a numbered list have come, and which to ask for next.
class Gaps {
 public:
  explicit Gaps(std::size_t count = 0) : has_(count), missing_(count) {}

  std::size_t count() const { return has_.size(); }
  bool is_complete() const { return missing_ == 0; }
  Progress progress() const { return {count() - missing_, count()}; }

  /// Marks an item as received. Returns false if it is out of range, or has come before.
  bool fill(std::size_t index) {
    if (index >= count() || has_[index] != 0) return false;
    has_[index] = 1;
    --missing_;
    std::erase(batch_, index);
    return true;
  }

  /// Makes the first `size` missing items the current batch, and returns them.
  const std::vector<std::size_t>& next_batch(std::size_t size) {
    while (first_ < count() && has_[first_] != 0) ++first_;
    batch_.clear();
    for (std::size_t i = first_; i < count() && batch_.size() < size; ++i) {
      if (has_[i] == 0) batch_.push_back(i);
    }
    return batch_;
  }

  /// Whether, after this one has come, the rest of the batch is probably lost: answers keep their
  /// order, so there is no need to wait for a time-out.
  bool ends_batch(std::size_t index) const { return batch_.empty() || batch_.back() < index; }
  bool is_asked_for(std::size_t index) const { return std::ranges::count(batch_, index) > 0; }

 private:
  std::vector<char> has_;
  std::size_t missing_;
  std::size_t first_ = 0;
  std::vector<std::size_t> batch_;
};

}  // namespace mavloom::service
