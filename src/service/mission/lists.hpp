#pragma once

#include <array>
#include <functional>
#include <memory>

#include "mavloom/service/store.hpp"
#include "service/mission/wire_item.hpp"

namespace mavloom::service {

/// A server's three lists, which change together or not at all, and only once they are stored.
class MissionLists {
 public:
  struct List {
    WireItems items;
    std::uint32_t id = 0;  ///< A checksum of the items, or 0 for an empty list.
  };

  Result<> use_store(std::unique_ptr<Store> store);

  const std::shared_ptr<const List>& operator[](MissionType type) const {
    return lists_.at(static_cast<std::size_t>(type));
  }

  /// Replaces a list; the type `all` empties all three. It must not be called while `is_saving`.
  void replace(MissionType type, WireItems items, std::function<void(const Result<>&)> on_done);
  bool is_saving() const { return is_saving_; }

 private:
  using Lists = std::array<std::shared_ptr<const List>, mission_types.size()>;

  Lists lists_{std::make_shared<List>(), std::make_shared<List>(), std::make_shared<List>()};
  bool is_saving_ = false;
  std::unique_ptr<Store> store_;
};

}  // namespace mavloom::service
