#pragma once

#include <map>

#include "mavloom/service/mission/upload.hpp"

namespace mavloom::app {

/// The lists that a vehicle held before an upload.
class MissionBackup {
 public:
  void keep(service::MissionType type, const service::Plan& old);

  /// After a failed upload, writes each that the vehicle may no longer hold to a new file in the
  /// current folder, or else to standard output, and says where it is.
  void save_what_is_lost(const service::UploadReport& report) const;

 private:
  std::map<service::MissionType, service::Plan> old_;
};

}  // namespace mavloom::app
