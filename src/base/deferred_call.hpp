#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace mavloom::base {

class DeferredCall;

/// The deferred calls that have been requested. Those that have not cost nothing.
class DeferredCalls {
 public:
  bool empty() const { return requested_.empty(); }

  /// Makes each requested call. One that is requested again meanwhile waits for the next `run`.
  void run();

 private:
  friend class DeferredCall;
  std::vector<DeferredCall*> requested_;
};

/// A function that is called later, and once, however often it was requested. The function may
/// destroy this object.
class DeferredCall {
 public:
  DeferredCall(DeferredCalls& calls, std::function<void()> work)
      : calls_(calls), work_(std::move(work)) {}
  DeferredCall(const DeferredCall&) = delete;
  DeferredCall& operator=(const DeferredCall&) = delete;
  ~DeferredCall() { cancel(); }

  void request() {
    if (place_) return;
    place_ = calls_.requested_.size();
    calls_.requested_.push_back(this);
  }

  void cancel() {
    if (place_) calls_.requested_[*place_] = nullptr;
    place_.reset();
  }

 private:
  friend class DeferredCalls;
  DeferredCalls& calls_;
  std::function<void()> work_;
  std::optional<std::size_t> place_;
};

inline void DeferredCalls::run() {
  // NOLINTNEXTLINE(modernize-loop-convert): the work may add to the list.
  for (std::size_t i = 0, count = requested_.size(); i < count; ++i) {
    if (requested_[i] == nullptr) continue;
    const auto work = requested_[i]->work_;
    requested_[i]->cancel();
    work();
  }
  std::erase(requested_, nullptr);
  for (std::size_t i = 0; i < requested_.size(); ++i) requested_[i]->place_ = i;
}

}  // namespace mavloom::base
