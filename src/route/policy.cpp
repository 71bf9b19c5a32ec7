#include "mavloom/route/policy.hpp"

#include <algorithm>

namespace mavloom::route {

bool IdFilter::passes(std::uint32_t id) const {
  const auto holds = [id](const auto& ids) {
    return std::find(ids.begin(), ids.end(), id) != ids.end();
  };
  return (allow.empty() || holds(allow)) && (block.empty() || !holds(block));
}

bool Filter::passes(wire::Frame frame) const {
  const wire::Address source = frame.source();
  return messages.passes(frame.id()) && systems.passes(source.system) &&
         components.passes(source.component);
}

}  // namespace mavloom::route
