#pragma once

#include <map>
#include <string>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/service/mission/upload.hpp"

namespace mavloom::node {

/// An old list that the vehicle may no longer hold.
struct SavedList {
  service::MissionType type = service::MissionType::mission;
  std::string text;          ///< The list as QGC WPL text, for when it could not be saved.
  Result<std::string> path;  ///< The new file, or why there is none.
};

/// Holds the lists that a vehicle had before an upload, so that a failure does not lose them.
///
///     MissionBackup backup;
///     options.upload.on_old_list = [&](auto type, const auto& old) { backup.keep(type, old); };
///     ...
///     if (!uploaded) backup.save_lost_lists(uploaded.value);
class MissionBackup {
 public:
  void keep(service::MissionType type, const service::Plan& old);

  /// Writes each list that the vehicle may no longer hold to a file such as
  /// "old-mission.waypoints", in `folder` or else the current one. It replaces no file.
  std::vector<SavedList> save_lost_lists(const service::UploadReport& report,
                                         const std::string& folder = {}) const;

 private:
  std::map<service::MissionType, service::Plan> old_;
};

}  // namespace mavloom::node
