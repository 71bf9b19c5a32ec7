#include "mavloom/autopilot/metadata.hpp"

#include <algorithm>

#include "mavloom/autopilot/event_interpreter.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {

void metadata(wire::Bytes input) {
  const std::string_view file = text_of(input);
  if (const auto json = autopilot::unpack_metadata(file))
    require(json->size() <= autopilot::max_metadata_bytes, "what is unpacked keeps its limit");

  if (const auto files = autopilot::read_general_metadata(file)) {
    for (const auto& each : *files) (void)autopilot::parse_ftp_uri(each.uri);
    const auto again = autopilot::read_general_metadata(autopilot::write_general_metadata(*files));
    require(again && again->size() == files->size(), "a general file reads back");
  }

  const auto catalogue = autopilot::EventCatalogue::read(file);
  if (!catalogue) return require(!catalogue.error().message.empty(), "a refusal has a cause");
  // The events have the ids of one digit, and the file's own bytes for arguments.
  autopilot::EventInterpreter interpreter(*catalogue);
  Input arguments(input);
  for (std::uint32_t turn = 0; turn < 30; ++turn) {
    msg::Event event{.id = 1U << 24U | turn % 10, .log_levels = arguments.byte()};
    if (turn >= 10)
      std::ranges::copy(arguments.take(event.arguments.size()), event.arguments.begin());
    if (const auto words = interpreter.take(event).words) {
      require(std::max(words->message.size(), words->description.size()) <=
                  autopilot::EventCatalogue::max_text_bytes,
              "words keep their limit");
    }
  }
}

}  // namespace mavloom::fuzz
