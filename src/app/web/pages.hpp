#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/web/server/http.hpp"

namespace mavloom::app::web {

/// The page bundled from web/src/NAME/main.tsx: one HTML file that needs no other. Empty if the
/// program was built with MAVLOOM_PAGE=OFF.
std::optional<std::string_view> bundled_page(std::string_view name);

/// Answers with that page, or says why the program has none.
Handler page_handler(std::string name);

/// Stands once in each page, before its script: where a page that is saved to a file gets its data.
inline constexpr std::string_view page_data_marker = "<!--data-->";

}  // namespace mavloom::app::web
