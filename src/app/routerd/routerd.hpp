#pragma once

#include <optional>

#include "app/cli/command.hpp"
#include "app/commands/route/router_page.hpp"

namespace mavloom::app {

inline constexpr const char* routerd_name = "mavloom-routerd";

/// Routes with mavlink-routerd's flags, files and defaults. Without `pages`, a request for the page
/// hands the process over to the `mavloom` in this program's folder.
Outcome run_routerd(int argc, char** argv, const std::optional<PageSupport>& pages);

}  // namespace mavloom::app
