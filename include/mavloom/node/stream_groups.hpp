#pragma once

#include <string_view>
#include <vector>

#include "mavloom/wire/message_spec.hpp"

namespace mavloom::node {

/// The messages of one of ArduPilot's stream groups, or of ALL. It is named in either case, as
/// "EXTENDED_STATUS" or as its parameter ends: "EXT_STAT". The result is empty for any other name,
/// and for RC_CHANNELS, which is a message; that group is RC_CHAN.
std::vector<wire::MessageId> stream_group(std::string_view name);

/// A name for each group that `stream_group` knows. The views never expire.
std::vector<std::string_view> stream_group_names();

}  // namespace mavloom::node
