#include <cmath>
#include <map>
#include <set>

#include "mavloom/autopilot/sender.hpp"
#include "mavloom/autopilot/station.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/node/budget.hpp"
#include "mavloom/schedule/frame_queue.hpp"
#include "node/budget/frame_size.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {

Result<std::vector<BudgetLine>> measure_streams(const log::Reader& tlog, const std::string& name,
                                                BudgetFraming framing) {
  if (tlog.format() == log::Format::mavlink_raw) {
    return fail(ErrorCode::unsupported,
                name + " is a raw capture, which has no stamps to measure rates by: give a tlog");
  }
  if (tlog.format() != log::Format::tlog) {
    return fail(ErrorCode::unsupported,
                name + " is an onboard log, which does not say what a link carried: give a tlog");
  }

  // A longer step is a break in the recording, or a clock that was set.
  constexpr std::int64_t longest_step_us = 10'000'000;
  // Until the end, each line holds a count of frames in `rate.hz`, and their sum in `frame_bytes`.
  std::map<std::pair<wire::Address, wire::MessageId>, BudgetLine> totals;
  std::set<wire::Address> stations;
  std::optional<std::int64_t> last_us;
  double seconds = 0;
  for (const log::Record& record : tlog.records()) {
    const std::optional<wire::Frame> frame = record.frame();
    if (!frame || frame->spec() == nullptr || !record.time_us) continue;
    const double step_us = static_cast<double>(*record.time_us) -
                           static_cast<double>(last_us.value_or(*record.time_us));
    if (std::abs(step_us) <= longest_step_us) seconds += step_us / 1e6;
    last_us = record.time_us;

    const auto heartbeat = frame->as<msg::Heartbeat>();
    const wire::Address source = frame->source();
    if (source.system == autopilot::station_system ||
        (heartbeat && autopilot::role_of(source.system, *heartbeat) == autopilot::Role::ground)) {
      stations.insert(source);
    }
    const schedule::Lane lane = schedule::lane_of(frame->id());
    if (schedule::is_radio_report(frame->id()) || lane == schedule::Lane::transfer) continue;
    BudgetLine& line = totals[{source, frame->id()}];
    line.id = frame->id();
    line.source = source;
    line.rate.constant = lane < schedule::Lane::control;
    line.rate.hz += 1;
    line.frame_bytes += framing.is_v1 || framing.is_signed
                            ? frame_size_of(*frame->spec(), frame->payload().size(), framing)
                            : static_cast<double>(frame->size());
  }

  if (const Result<> whole = tlog.check(); !whole) return fail(whole.error());

  std::vector<BudgetLine> lines;
  for (auto& [key, line] : totals) {
    if (stations.contains(key.first) || seconds < 1) continue;
    line.name = tlog.dialect().message(line.id)->name;
    line.frame_bytes /= line.rate.hz;
    line.rate.hz /= seconds;
    lines.push_back(line);
  }
  if (lines.empty())
    return fail(ErrorCode::invalid_data,
                name + " holds less than a second of a vehicle's telemetry");
  return lines;
}

}  // namespace mavloom::node
