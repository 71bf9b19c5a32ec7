#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/messages/enums/mav_protocol_capability.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/store.hpp"

namespace mavloom::node {

/// The servers of a `VehicleEndpoint`. To add one, add a function to the list in services.cpp.
class EndpointServices {
 public:
  struct Settings {
    std::string folder;  ///< If empty, nothing outlasts the program.
    bool serves_files = false;
    /// For each link that the user knows as one, the hub's links that it is made of.
    std::vector<std::vector<LinkId>> links;
    std::function<void(const Notice&)> on_notice;
  };

  EndpointServices(Vehicle& served, Settings given) : vehicle(served), settings(std::move(given)) {}
  EndpointServices(const EndpointServices&) = delete;
  EndpointServices& operator=(const EndpointServices&) = delete;
  ~EndpointServices() {
    while (!kept_.empty()) kept_.pop_back();
  }

  Result<> start();

  /// Makes something that lives as long as this, and longer than what is made after it.
  template <class T, class... Values>
  T& keep(Values&&... values) {
    const auto made = std::make_shared<T>(std::forward<Values>(values)...);
    kept_.push_back(made);
    return *made;
  }

  /// A file in the folder, which must have been given.
  std::unique_ptr<service::Store> store(const std::string& name) const;
  void add_capability(msg::MavProtocolCapability capability) const;

  void say(std::string text) const { notify(Notice::Level::info, std::move(text)); }
  void warn(std::string text) const { notify(Notice::Level::warning, std::move(text)); }
  std::function<void(const Error&)> error_handler() const {
    return [this](const Error& error) { warn(error.message); };
  }

  Vehicle& vehicle;
  const Settings settings;

 private:
  void notify(Notice::Level level, std::string text) const;

  std::vector<std::shared_ptr<void>> kept_;
};

/// Streams the folder's `stream.ulg` and `stream.bin`, if it has them, to a station that asks for
/// a log, and follows them as they grow.
Result<> serve_log_streams(EndpointServices& services);

/// Serves the stream rates and the parameters of the folder's defaults file. Changes are kept in
/// the folder.
Result<> serve_parameters(EndpointServices& services);

Result<> serve_missions(EndpointServices& services);

}  // namespace mavloom::node
