#include <fmt/core.h>

#include "base/content_error.hpp"
#include "mavloom/wire/field_codec.hpp"
#include "service/mission/formats/formats.hpp"
#include "service/mission/formats/item_rows.hpp"
#include "service/mission/wire_item.hpp"

// ArduPilot serves and takes each list as a file under @MISSION: a header, and then the payload of
// a MISSION_ITEM_INT for each item.

namespace mavloom::service {

bool is_packed_list(std::string_view bytes) {
  return bytes.size() >= 4 && bytes.starts_with("\x3D\x76") && bytes[3] == '\0';
}

Result<Plan> parse_packed_list(std::string_view bytes, std::string_view name) {
  constexpr std::size_t header_size = 10;
  constexpr std::size_t item_size = msg::MissionItemInt::message_spec.full_length;
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::array<std::uint16_t, 5> header{};
  if (bytes.size() >= header_size) wire::detail::load<std::uint16_t>(header, data);
  const auto [magic, list, options, first, count] = header;
  if (bytes.size() != header_size + count * item_size || first != 0 ||
      list >= mission_types.size()) {
    return fail(
        ErrorCode::invalid_data,
        fmt::format("{} begins as ArduPilot's mission.dat, but is not one whole list", name));
  }
  WireItems stored;
  for (std::size_t at = header_size; at < bytes.size(); at += item_size)
    stored.push_back(msg::MissionItemInt::decode(data + at));
  autopilot::MissionItems items = from_wire(stored);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const double target = items[i].params[0];
    Result<> checked = check_item(items[i]);
    if (items[i].command == msg::MavCmd::do_jump && !is_whole_up_to(target, count - 1))
      checked = fail(ErrorCode::invalid_data, "DO_JUMP leads to no item");
    if (!checked)
      return fail(
          base::as_content_error(checked.error()).within(fmt::format("{}: item {}", name, i)));
  }
  Plan plan;
  take_from_vehicle(plan, mission_types[list], std::move(items), HomeItem::first);
  return plan;
}

}  // namespace mavloom::service
