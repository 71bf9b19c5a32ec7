#pragma once

#include <optional>
#include <string>
#include <utility>

#include "link/transport.hpp"

namespace mavloom::link {

/// Tells a listener of a state only when the state or its cause has changed.
class StateReporter {
 public:
  explicit StateReporter(TransportListener& listener) : listener_(listener) {}

  void operator()(State state, std::string detail) {
    if (state == state_ && detail == detail_) return;
    state_ = state;
    detail_ = std::move(detail);
    listener_.on_state(state, detail_);
  }

 private:
  TransportListener& listener_;
  std::optional<State> state_;
  std::string detail_;
};

}  // namespace mavloom::link
