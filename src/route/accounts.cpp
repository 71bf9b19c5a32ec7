#include "mavloom/route/accounts.hpp"

#include <algorithm>

#include "route/accounting.hpp"

namespace mavloom::route {

std::string_view to_string(DropReason reason) {
  switch (reason) {
    case DropReason::no_route:
      return "no_route";
    case DropReason::routed_elsewhere:
      return "routed_elsewhere";
    case DropReason::source_is_there:
      return "source_is_there";
    case DropReason::radio_status:
      return "radio_status";
    case DropReason::not_forwarded:
      return "not_forwarded";
    case DropReason::waiting_for_peer:
      return "waiting_for_peer";
    case DropReason::filtered:
      return "filtered";
    case DropReason::link_down:
      return "link_down";
    case DropReason::queue_full:
      return "queue_full";
    case DropReason::needs_mavlink2:
      return "needs_mavlink2";
    case DropReason::readonly:
      return "readonly";
    case DropReason::duplicate:
      return "duplicate";
    case DropReason::standby:
      return "standby";
    case DropReason::stale:
      return "stale";
    case DropReason::setup_signing:
      return "setup_signing";
    case DropReason::missing_signature:
      return "missing_signature";
    case DropReason::bad_signature:
      return "bad_signature";
    case DropReason::replayed:
      return "replayed";
    case DropReason::replaced:
      return "replaced";
    case DropReason::overtaken:
      return "overtaken";
    case DropReason::rate_capped:
      return "rate_capped";
    case DropReason::other_uplink:
      return "other_uplink";
    case DropReason::in_doubt:
      return "in_doubt";
    case DropReason::replay:
      return "replay";
  }
  return "unknown";
}

std::uint64_t Account::dropped() const {
  std::uint64_t total = 0;
  for (const Drops& entry : drops) total += entry.count;
  return total;
}

std::uint64_t Account::dropped(DropReason reason) const {
  for (const Drops& entry : drops) {
    if (entry.reason == reason) return entry.count;
  }
  return 0;
}

void count_drop(Account& account, DropReason reason, const FrameSummary& frame,
                std::uint64_t count) {
  auto entry = std::find_if(account.drops.begin(), account.drops.end(),
                            [reason](const Drops& drops) { return drops.reason == reason; });
  if (entry == account.drops.end()) entry = account.drops.insert(entry, {.reason = reason});
  entry->count += count;
  entry->latest = frame;
}

}  // namespace mavloom::route
