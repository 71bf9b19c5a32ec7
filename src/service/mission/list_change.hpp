#pragma once

#include <optional>
#include <string>

#include "service/mission/transfers.hpp"

namespace mavloom::service {

/// One list of an upload: its new and old items, and how to judge what is read back.
struct ListChange {
  autopilot::MissionTraits traits;
  ListReport report;
  /// The new items, as they arrive at the vehicle. An empty list clears the vehicle's.
  autopilot::MissionItems items;
  /// The old list. It is empty if a forced upload could not read it.
  std::optional<HeldList> old;
  /// What was read back, if the vehicle stored our items with differences.
  autopilot::MissionItems altered;
  bool is_touched = false;
  bool was_put_back = false;

  /// Fails if an item cannot be sent. The report has the predicted differences.
  static Result<ListChange> prepare(const autopilot::MissionTraits& traits, MissionType type,
                                    autopilot::MissionItems items);

  MissionType type() const { return report.type; }
  bool has_serious_differences() const;

  WireItems new_wire_items() const;
  Result<WireItems> old_wire_items() const;

  /// Says what the vehicle holds, telling our own writes from another station's, which must not be
  /// undone. `ack_id` is the list's id in the vehicle's ack, or 0. `may_be_complete` says that
  /// every item was sent.
  Holding classify(const HeldList& held, bool may_be_complete, std::uint32_t ack_id) const;

  bool is_old(const HeldList& held) const;

  /// Whether the vehicle holds what it is known to make of the new list.
  bool is_as_foreseen(const HeldList& held) const;

  /// The first few differences, the serious ones first.
  std::string differences_in_words() const;

  /// Such as "the old mission was put back".
  std::string holding_in_words() const;
};

}  // namespace mavloom::service
