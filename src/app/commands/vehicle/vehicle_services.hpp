#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/messages/enums/mav_protocol_capability.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/store.hpp"

namespace mavloom::app {

/// What `mavloom vehicle` serves. To add a service, add a function to the list in
/// vehicle_services.cpp.
class VehicleServices {
 public:
  struct Settings {
    std::string folder;  ///< If empty, nothing outlasts the program.
    bool serves_files = false;
    /// For each link of the command line, the hub's links that it is made of.
    std::vector<std::vector<node::LinkId>> links;
  };

  VehicleServices(node::Vehicle& served, Settings given)
      : vehicle(served), settings(std::move(given)) {}
  VehicleServices(const VehicleServices&) = delete;
  VehicleServices& operator=(const VehicleServices&) = delete;
  ~VehicleServices() {
    while (!kept_.empty()) kept_.pop_back();
  }

  Result<> start();

  /// Makes something that lives until the program ends, and longer than what is made after it.
  template <class T, class... Values>
  T& keep(Values&&... values) {
    const auto made = std::make_shared<T>(std::forward<Values>(values)...);
    kept_.push_back(made);
    return *made;
  }

  /// A file in the folder, which must have been given.
  std::unique_ptr<service::Store> store(const std::string& name) const;
  void add_capability(msg::MavProtocolCapability capability) const;

  node::Vehicle& vehicle;
  const Settings settings;

 private:
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace mavloom::app
