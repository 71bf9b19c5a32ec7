#include "mavloom/node/stream_groups.hpp"

#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {

std::vector<wire::MessageId> stream_group(std::string_view name) {
  const Result<NamedMessages> named = messages_named(name, nullptr);
  return named && named->is_group ? named->ids : std::vector<wire::MessageId>();
}

std::vector<std::string_view> stream_group_names() {
  std::vector<std::string_view> names;
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups())
    names.push_back(stream_group(group.name).empty() ? group.parameter : group.name);
  names.emplace_back("ALL");
  return names;
}

}  // namespace mavloom::node
