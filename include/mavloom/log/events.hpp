#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/log/contents.hpp"

namespace mavloom::log {

struct TextOrEvent : Text {
  std::optional<std::uint32_t> event_id;  ///< Set if `text` is an event, in words or by number.
};

/// `read_texts`, and in their places the events that say more than the texts beside them.
///
/// The words come from the metadata that a ULog embeds, or that a tlog holds because a station
/// fetched it. Failing that, `find_metadata` is asked for the checksum that a tlog names. A tlog's
/// event without words is given by number; a ULog's is left out, as a ULog has the texts.
std::vector<TextOrEvent> read_texts_and_events(const Reader& reader,
                                               const autopilot::MetadataLookup& find_metadata = {});

}  // namespace mavloom::log
