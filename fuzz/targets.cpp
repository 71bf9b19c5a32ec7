#include "targets.hpp"

#include "mavloom/wire/message_table.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::fuzz {

std::span<const Target> all_targets() {
  static constexpr Target targets[] = {{"frames", frames},
                                       {"router", router},
                                       {"tlog", tlog},
                                       {"raw_capture", raw_capture},
                                       {"packed_log", packed_log},
                                       {"dataflash", dataflash},
                                       {"text_log", text_log},
                                       {"ulog", ulog},
                                       {"dialect_xml", dialect_xml},
                                       {"configuration", configuration},
                                       {"link_spelling", link_spelling},
                                       {"parameter_file", parameter_file},
                                       {"mission_file", mission_file},
                                       {"expression", expression},
                                       {"metadata", metadata},
                                       {"parameter_metadata", parameter_metadata},
                                       {"pdef_xml", pdef_xml},
                                       {"commands", commands},
                                       {"parameters", parameters},
                                       {"missions", missions},
                                       {"ftp", ftp},
                                       {"log_transfers", log_transfers},
                                       {"small_services", small_services}};
  return targets;
}

wire::FrameBuffer Input::frame() {
  constexpr wire::Address sources[] = {{1, 1}, {255, 190}, {2, 1}, {51, 68}};
  const std::uint8_t choice = byte();
  const auto specs = wire::builtin_messages().specs();
  const wire::MessageSpec& spec = specs[((choice & 1U) << 8U | byte()) % specs.size()];
  const wire::Header header{sources[choice >> 1U & 3U], byte()};
  return wire::pack(header, spec, take(byte()));
}

}  // namespace mavloom::fuzz
