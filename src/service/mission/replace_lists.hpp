#pragma once

#include <vector>

#include "service/mission/transfers.hpp"

namespace mavloom::service {

struct NewList {
  MissionType type = MissionType::mission;
  /// As the vehicle numbers them. Empty clears the list.
  MissionItems items;
  /// It is passed over if the vehicle has no such list.
  bool is_optional = false;
};

/// Replaces all of `lists` or none, as `MissionClient::upload_plan` describes.
Operation replace_lists(Host& host, const MissionVehicle& vehicle, std::vector<NewList> lists,
                        Callbacks<UploadReport> callbacks, UploadOptions options, const char* lane);

}  // namespace mavloom::service
