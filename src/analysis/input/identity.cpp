#include "analysis/input/identity.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace mavloom::analysis {
namespace {

// An on-board log is all of one board. In a tlog, the next boot may be that of another aircraft.
std::vector<LoggedBoardId> board_ids_of(const SessionRecords& records, const SessionData& session) {
  const LogContent& content = records.content();
  std::vector<LoggedBoardId> found;
  for (const LoggedBoardId& each : content.board_ids) {
    if (!content.is_tlog() || (each.source == records.source() && records.holds(each.range.offset)))
      found.push_back(each);
  }
  if (session.is_px4()) return found;
  for (const log::Text& text : content.texts) {
    const log::RecordPlace& place = text.place;
    if (content.is_tlog() &&
        (place.source != records.source() || !records.holds(place.range.offset)))
      continue;
    std::string id = board_id_in_banner(text.text);
    if (!id.empty()) found.push_back({place.range, place.source, std::move(id)});
  }
  return found;
}

std::optional<std::int64_t> whole_unless_zero(double parameter) {
  constexpr double max_parameter = 4'294'967'295;
  if (!(std::abs(parameter) <= max_parameter) || std::round(parameter) == 0) return std::nullopt;
  return std::llround(parameter);
}

}  // namespace

AircraftIdentity read_identity(const SessionRecords& records, const SessionData& session) {
  AircraftIdentity identity;
  identity.serial_number = whole_unless_zero(session.parameter({"BRD_SERIAL_NUM"}));
  identity.system_id =
      records.source()
          ? std::optional<std::int64_t>(records.source()->system)
          : whole_unless_zero(session.parameter({"MAV_SYSID", "SYSID_THISMAV", "MAV_SYS_ID"}));

  const std::vector<LoggedBoardId> ids = board_ids_of(records, session);
  const auto best = std::ranges::min_element(ids, {}, &LoggedBoardId::is_partial);
  if (best == ids.end()) return identity;
  identity.board_id = best->id;
  identity.board_record = {records.content().index, best->range.offset, best->range.length};
  return identity;
}

}  // namespace mavloom::analysis
