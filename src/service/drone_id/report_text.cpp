#include <fmt/core.h>

#include "mavloom/base/text.hpp"
#include "mavloom/service/drone_id/exchange.hpp"
#include "mavloom/service/enum_words.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::service::drone_id {
namespace {

std::string position_text(const std::optional<Position>& position) {
  return position ? fmt::format("{:.7f} {:.7f}", position->latitude, position->longitude)
                  : "unknown";
}

}  // namespace

std::string to_text(const AircraftReport& report) {
  std::string line = wire::to_text(report.source);
  if (report.basic) line += fmt::format(", id '{}'", report.basic->id);
  if (report.operator_id) line += fmt::format(", operator '{}'", report.operator_id->id);
  if (report.self) line += fmt::format(", purpose '{}'", report.self->description);
  if (report.location) line += ", position " + position_text(report.location->position);
  if (report.location && report.location->height)
    line += fmt::format(", height {:.1f} m", *report.location->height);
  if (report.system)
    line += ", operator's position " + position_text(report.system->operator_position);
  if (report.arm_status) {
    line += fmt::format(", {} {}", in_words(report.arm_status->status, "MAV_ODID_ARM_STATUS_"),
                        report.arm_status->error.view());
  }
  return base::printable(line);
}

}  // namespace mavloom::service::drone_id
