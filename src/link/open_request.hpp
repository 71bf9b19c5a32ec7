#pragma once

#include <memory>

#include "link/transport.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::link {

/// The arguments of `Loop::open`, as a scheme's openers take them.
struct OpenRequest {
  const TransportConfig& config;
  const wire::MessageTable& messages;
  TransportListener& listener;
};

using Opened = Result<std::unique_ptr<Transport>>;

}  // namespace mavloom::link
