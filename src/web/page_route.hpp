#pragma once

#include <string_view>

#include "mavloom/web/server.hpp"

namespace mavloom::web {

/// Answers with an embedded page. The page is empty in a build without pages, and the answer then
/// says so.
inline Route page_route(std::string_view page) {
  return {[page](const Request& /*request*/, const Reply& reply) {
    reply(page.empty()
              ? refusal(HttpStatus::not_found, "This mavloom was built with MAVLOOM_PAGE=OFF.")
              : html_response(page));
  }};
}

}  // namespace mavloom::web
