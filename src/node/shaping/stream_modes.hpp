#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "mavloom/node/shaping.hpp"

namespace mavloom::node {

struct OptionValue;

/// The messages that REQUEST_DATA_STREAM means by `request_id`.
std::vector<wire::MessageId> members_of_group(std::uint8_t request_id);
std::vector<wire::MessageId> members_of(const schedule::StreamGroup& group);

struct NamedMessages {
  std::vector<wire::MessageId> ids;
  bool is_group = false;
};

/// A message by its name or id, a stream group, or ALL.
Result<NamedMessages> messages_named(std::string_view name, const dialect::Dialect* dialect);

/// Reads an option's list of messages or groups, each with a number, such as "ATTITUDE:10".
Result<> read_per_message(const OptionValue& value, std::map<wire::MessageId, double>& target,
                          double min, double max);

/// The streams that a link starts with: those of `mode`, its heartbeat, and the link's own.
StreamRate rate_in(const StreamMode& mode, const ShapingConfig& link, wire::MessageId id);
StreamRates rates_for(const StreamMode& mode, const ShapingConfig& link);

/// The scheduler's settings for `rate`, with the link's priority and minimum for the message.
schedule::StreamSettings settings_for(wire::MessageId id, const StreamRate& rate,
                                      const ShapingConfig& link);

}  // namespace mavloom::node
