#pragma once

#include <sys/stat.h>

#include "os/open_file.hpp"

namespace mavloom::os {

FileStatus to_file_status(const struct stat& status);

}  // namespace mavloom::os
