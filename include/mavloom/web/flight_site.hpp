#pragma once

#include <functional>

#include "mavloom/base/result.hpp"
#include "mavloom/report/flight_data.hpp"
#include "mavloom/web/server.hpp"

namespace mavloom::web {

/// The flight viewer of docs/viewer.md: its page at `/`, and each question at `/api/QUESTION`.
///
///     auto data = reports::FlightData::read({*reader, "flight.bin"});
///     const auto server = web::Server::start({}, web::flight_routes(std::move(*data)));
///     show((*server)->url());
///
/// The routes own `data` and use its reader on the server's thread, so give them to one server
/// only. A wrong query gets status 400. If the log changes or cannot be read, every question gets
/// 503, and `on_log_error` is called once, on the server's thread.
Routes flight_routes(reports::FlightData data, std::function<void(const Error&)> on_log_error = {});

}  // namespace mavloom::web
