#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "mavloom/node/config.hpp"

namespace mavloom::app {

/// The links of `mavloom vehicle`: those spelt out, and the one that PX4's flags describe.
class VehicleLinks {
 public:
  struct Plan {
    std::vector<node::LinkConfig> links;
    /// PX4's UDP link is here the last two: a listener, and a link that calls out until somebody
    /// answers on either.
    bool has_caller = false;
  };

  void declare(Arguments& arguments);
  Result<Plan> plan(const dialect::Dialect& dialect) const;

 private:
  Result<> check_flags() const;
  bool has_udp_flag() const;
  node::LinkConfig serial_link() const;
  Result<> add_udp_links(Plan& plan) const;

  std::vector<std::string> spellings_;
  std::string device_;
  std::uint32_t baud_ = 0;
  double rate_ = 0;
  int local_port_ = -1;
  int remote_port_ = -1;
  std::string partner_;
  std::string interface_;
  std::string multicast_;
  std::string mode_ = "normal";
  std::optional<double> iridium_hz_;
  bool broadcasts_ = false;
  bool forwards_ = false;
  bool waits_ = false;
  bool steers_ = false;
  bool flow_control_ = false;
  bool no_flow_control_ = false;
};

}  // namespace mavloom::app
