#pragma once

#include <memory>
#include <string>
#include <vector>

#include "service/ftp/requester.hpp"

namespace mavloom::service {

struct FtpListing {
  std::vector<FileEntry> entries;

  /// A sentence for each entry that the server has but could not list.
  std::vector<std::string> omissions;
};

Operation start_ftp_listing(const std::shared_ptr<FtpContext>& context, std::string path,
                            Callbacks<FtpListing> callbacks);

}  // namespace mavloom::service
