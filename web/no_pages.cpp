// Takes the place of what bundle.js writes, when MAVLOOM_PAGE is off.
#include "app/web/pages.hpp"

namespace mavloom::app::web {

std::optional<std::string_view> bundled_page(std::string_view /*name*/) { return std::nullopt; }

}  // namespace mavloom::app::web
