#pragma once

#include <functional>
#include <memory>

#include "mavloom/base/time.hpp"
#include "mavloom/service/files/storage.hpp"

namespace mavloom::sim {

/// The aircraft's memory card: files in memory, each dated by `clock` when it is begun. Only the
/// dates tell which of PX4's logs is the newest.
std::shared_ptr<service::Storage> make_card(std::function<WallTime()> clock);

}  // namespace mavloom::sim
