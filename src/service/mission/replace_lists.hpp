#pragma once

#include <vector>

#include "service/mission/transfers.hpp"

namespace mavloom::service {

struct NewList {
  MissionType type = MissionType::mission;
  /// The items, as the vehicle numbers them. An empty list clears the vehicle's.
  autopilot::MissionItems items;
  /// It is passed over if the vehicle has no such list.
  bool is_optional = false;
};

/// Replaces all of `lists` or none, as `MissionClient::upload_plan` describes.
Operation replace_lists(Host& host, const MissionVehicle& vehicle, std::vector<NewList> lists,
                        Callbacks<UploadReport> callbacks, UploadOptions options, const char* lane);

}  // namespace mavloom::service
