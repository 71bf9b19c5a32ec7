#include "app/web/pages.hpp"

#include <utility>

namespace mavloom::app::web {

Handler page_handler(std::string name) {
  return [name = std::move(name)](const Request&, const Reply& reply) {
    const std::optional<std::string_view> page = bundled_page(name);
    reply(page ? html_response(*page)
               : refusal(Status::not_found, "This mavloom was built with MAVLOOM_PAGE=OFF."));
  };
}

}  // namespace mavloom::app::web
