#pragma once

#include <functional>
#include <utility>

namespace mavloom::node {

/// Keeps a callback registered until it is destroyed.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  explicit Subscription(std::function<void()> end) : end_(std::move(end)) {}
  Subscription(Subscription&& other) noexcept : end_(std::exchange(other.end_, nullptr)) {}
  Subscription& operator=(Subscription&& other) noexcept {
    const Subscription replaced(std::exchange(end_, std::exchange(other.end_, nullptr)));
    return *this;
  }
  ~Subscription() {
    if (end_) end_();
  }

 private:
  std::function<void()> end_;
};

}  // namespace mavloom::node
