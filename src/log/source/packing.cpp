#include "mavloom/log/packing.hpp"

#include <fmt/core.h>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {

std::string describe(const Packing& packing) {
  return fmt::format("unpacked from {}{}{}; offsets refer to the unpacked bytes",
                     packing.member.empty() ? "" : base::printable(packing.member) + " in ",
                     packing.format, packing.is_cut_short ? " that is cut short" : "");
}

void write_packing_json(base::JsonWriter& json, const Packing* packing) {
  json.key("packing");
  if (packing == nullptr) {
    json.null();
    return;
  }
  json.begin_object().member("format", packing->format);
  json.member("member", packing->member.empty() ? std::nullopt : std::optional(packing->member));
  json.member("packed_bytes", packing->packed_size).member("cut_short", packing->is_cut_short);
  json.member("note", describe(*packing)).end_object();
}

}  // namespace mavloom::log
