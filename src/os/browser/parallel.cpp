#include "mavloom/os/parallel.hpp"

#include <memory>
#include <optional>

namespace mavloom::os {

unsigned core_count() { return 1; }

void for_each_index(std::size_t count, unsigned /*threads*/,
                    const std::function<void(std::size_t)>& work) {
  for (std::size_t index = 0; index < count; ++index) work(index);
}

PendingText compute_aside(unsigned /*threads*/, const std::function<std::string()>& work) {
  return {[work, text = std::make_shared<std::optional<std::string>>()] {
    if (!*text) *text = work();
    return **text;
  }};
}

}  // namespace mavloom::os
