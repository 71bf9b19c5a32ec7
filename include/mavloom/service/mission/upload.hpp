#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/autopilot/mission_comparison.hpp"
#include "mavloom/service/mission/plan.hpp"

namespace mavloom::service {

struct UploadOptions {
  /// Uploads even if the autopilot is known to store or fly something other than the items say, if
  /// the mission is being flown, or if the old mission cannot be read. A list that is stored with
  /// the predicted differences then stays on the vehicle, and the upload still fails with
  /// `FailureKind::mismatch`.
  bool force = false;

  /// Gives each old list before anything is changed, as the plan that would put it back. Keep it
  /// for when the vehicle is left without it, or the program cannot wait for the outcome.
  std::function<void(MissionType, const Plan&)> on_old_list;
};

struct PlanUploadOptions {
  /// The lists to upload; by default, each that has items. A list that the plan states to be empty
  /// is cleared only if it is named here, and one of which the plan says nothing is always left
  /// alone.
  std::vector<MissionType> lists;
  /// Whether item 0 is home. By default the vehicle is asked.
  std::optional<HomeItem> home;
  UploadOptions upload;
};

/// What the vehicle holds after an upload.
enum class Holding : std::uint8_t {
  old_list,  ///< It was not touched, or was put back.
  new_list,
  altered_list,  ///< The new one, with differences that matter.
  mixture,       ///< Parts of the old and the new one.
  other_list,    ///< Neither. It may be another station's, so it was left.
  unknown,
};

/// A verdict's message names at most this many differences. The report has them all.
inline constexpr std::size_t max_differences_in_message = 8;

struct ListReport {
  MissionType type = MissionType::mission;
  Holding holding = Holding::old_list;
  /// How many items were to be sent, home included.
  std::size_t item_count = 0;
  /// The differences that were read back, or else those that were predicted.
  autopilot::ItemDifferences differences;
};

struct UploadReport {
  std::vector<ListReport> lists;
  /// For a person: what was left alone, and what the vehicle keeps in a slightly different form.
  std::vector<std::string> notes;
};

}  // namespace mavloom::service
