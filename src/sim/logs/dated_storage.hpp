#pragma once

#include <functional>
#include <memory>

#include "mavloom/base/time.hpp"
#include "mavloom/service/files/storage.hpp"

namespace mavloom::sim {

/// Makes a storage in memory whose files are dated by `clock` when they are opened for writing.
/// Only the dates tell which of PX4's logs is the newest.
std::shared_ptr<service::Storage> make_dated_storage(std::function<WallTime()> clock);

}  // namespace mavloom::sim
