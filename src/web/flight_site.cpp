#include "mavloom/web/flight_site.hpp"

#include <memory>
#include <string>
#include <utility>

#include "mavloom/report/html.hpp"
#include "web/page_route.hpp"

namespace mavloom::web {
namespace {

struct FlightSite {
  reports::FlightData data;
  std::function<void(const Error&)> on_log_error;

  Response respond(std::string_view question, const Request& request) {
    Result<std::string> json = data.answer(question, request.query);
    if (json) return json_response(std::move(*json));
    const Error& error = json.error();
    if (error.code == ErrorCode::invalid_argument || error.code == ErrorCode::limit_exceeded ||
        error.code == ErrorCode::unsupported)
      return refusal(HttpStatus::bad_request, error.message);
    if (error.code == ErrorCode::refused) return refusal(HttpStatus::conflict, error.message);
    if (error.code != ErrorCode::out_of_memory && on_log_error)
      std::exchange(on_log_error, nullptr)(error);
    return refusal(HttpStatus::unavailable, error.message);
  }
};

}  // namespace

Routes flight_routes(reports::FlightData data, std::function<void(const Error&)> on_log_error) {
  const auto site =
      std::make_shared<FlightSite>(FlightSite{std::move(data), std::move(on_log_error)});
  Routes routes{{"/", page_route(reports::flight_page())}};
  for (const std::string_view question : reports::FlightData::questions()) {
    routes["/api/" + std::string(question)].handler = [site, question](const Request& request,
                                                                       const Reply& reply) {
      reply(site->respond(question, request));
    };
  }
  return routes;
}

}  // namespace mavloom::web
