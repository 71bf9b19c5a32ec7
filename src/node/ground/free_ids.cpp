#include "node/ground/free_ids.hpp"

#include <string>
#include <utility>

namespace mavloom::node {
namespace {

constexpr Duration id_is_free_after = std::chrono::seconds(10);

}  // namespace

void FreeIds::note_heard(std::uint8_t id) { taken_until_[id] = loop_.now() + id_is_free_after; }

std::uint8_t FreeIds::take_one_of(unsigned choices) {
  constexpr unsigned count = last - first + 1;
  const unsigned start = loop_.random() % choices;
  for (unsigned step = 0; step < count; ++step) {
    const unsigned id = first + (start + step) % count;
    if (loop_.now() < taken_until_[id]) continue;
    if (auto reserved = reserve(id)) {
      held_ = std::move(reserved);
      return static_cast<std::uint8_t>(id);
    }
  }
  // All ids are taken, though perhaps on other links. A conflict on this link will be noticed.
  return take(static_cast<std::uint8_t>(first + loop_.random() % count));
}

std::uint8_t FreeIds::take(std::uint8_t id) {
  held_ = reserve(id);
  return id;
}

std::unique_ptr<link::Registration> FreeIds::reserve(unsigned id) {
  return loop_.reserve("mavloom-component-" + std::to_string(id));
}

}  // namespace mavloom::node
