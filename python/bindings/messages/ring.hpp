#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace mavloom::python {

/// A queue that keeps its memory. A `std::deque` of frames would allocate for each one, on one
/// thread, and free it on another.
template <class Item>
class Ring {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Item& front() const { return *slots_[first_]; }

  template <class... Arguments>
  void emplace_back(Arguments&&... arguments) {
    if (size_ == slots_.size()) grow();
    slots_[index_of(size_)].emplace(std::forward<Arguments>(arguments)...);
    ++size_;
  }

  void pop_front() {
    slots_[first_].reset();
    // An empty ring begins again at its start, which is still in the processor's cache.
    first_ = --size_ == 0 ? 0 : index_of(1);
  }

 private:
  static constexpr std::size_t first_size = 16;

  /// The number of slots is a power of two.
  std::size_t index_of(std::size_t place) const { return (first_ + place) & (slots_.size() - 1); }

  void grow() {
    std::vector<std::optional<Item>> larger(std::max(2 * slots_.size(), first_size));
    for (std::size_t i = 0; i < size_; ++i) larger[i] = std::move(slots_[index_of(i)]);
    slots_ = std::move(larger);
    first_ = 0;
  }

  std::vector<std::optional<Item>> slots_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

}  // namespace mavloom::python
