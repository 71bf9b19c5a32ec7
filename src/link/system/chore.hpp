#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace mavloom::link {

class Chore;

/// The chores that were asked for. Those that were not cost nothing.
class Chores {
 public:
  bool empty() const { return requested_.empty(); }

  /// One that is asked for again meanwhile waits for the next call.
  void run();

 private:
  friend class Chore;
  std::vector<Chore*> requested_;
};

/// Work that is done once however often it was asked for. The work may destroy its chore.
class Chore {
 public:
  Chore(Chores& chores, std::function<void()> work) : chores_(chores), work_(std::move(work)) {}
  Chore(const Chore&) = delete;
  Chore& operator=(const Chore&) = delete;
  ~Chore() { cancel(); }

  void request() {
    if (place_) return;
    place_ = chores_.requested_.size();
    chores_.requested_.push_back(this);
  }

  void cancel() {
    if (place_) chores_.requested_[*place_] = nullptr;
    place_.reset();
  }

 private:
  friend class Chores;
  Chores& chores_;
  std::function<void()> work_;
  std::optional<std::size_t> place_;
};

inline void Chores::run() {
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

}  // namespace mavloom::link
