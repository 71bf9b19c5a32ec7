#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "mavloom/log/gatherers.hpp"

namespace mavloom::analysis {

/// What a sender's sequence numbers say from the start of a tlog up to one record.
struct Delivery {
  std::uint64_t offset = 0;
  std::uint64_t received = 0;
  std::uint64_t lost = 0;
  std::uint64_t doubts = 0;  ///< Gaps in which more may be lost: the numbers count only to 255.
};

/// At each HEARTBEAT and ATTITUDE, in file order.
using Deliveries = std::map<wire::Address, std::vector<Delivery>>;

/// It finds none in an on-board log.
std::unique_ptr<log::Gatherer<Deliveries>> delivery_gatherer();

}  // namespace mavloom::analysis
