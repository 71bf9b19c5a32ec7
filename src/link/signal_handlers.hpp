#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "link/loop.hpp"

namespace mavloom::link {

/// The handlers of one signal, any of which may end a registration while it runs.
class SignalHandlers {
 public:
  /// `on_unused` is called when the last registration ends.
  std::unique_ptr<Registration> add(std::function<void()> handler,
                                    std::function<void()> on_unused = {}) {
    handlers_.emplace(next_id_, std::move(handler));
    return std::make_unique<Entry>(*this, next_id_++, std::move(on_unused));
  }

  bool empty() const { return handlers_.empty(); }

  void call() const {
    for (const auto& [id, handler] : Handlers(handlers_)) {
      if (handlers_.contains(id)) handler();
    }
  }

 private:
  using Handlers = std::map<std::uint64_t, std::function<void()>>;

  class Entry final : public Registration {
   public:
    Entry(SignalHandlers& owner, std::uint64_t id, std::function<void()> on_unused)
        : owner_(owner), id_(id), on_unused_(std::move(on_unused)) {}
    ~Entry() override {
      owner_.handlers_.erase(id_);
      if (owner_.empty() && on_unused_) on_unused_();
    }

   private:
    SignalHandlers& owner_;
    std::uint64_t id_;
    std::function<void()> on_unused_;
  };

  Handlers handlers_;
  std::uint64_t next_id_ = 0;
};

}  // namespace mavloom::link
