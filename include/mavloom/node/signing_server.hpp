#pragma once

#include <functional>
#include <memory>

#include "mavloom/node/hub.hpp"
#include "mavloom/wire/signing.hpp"

namespace mavloom::node {

struct SigningServerOptions {
  /// Only a SETUP_SIGNING with exactly this target is taken.
  wire::Address address{1, 1};
  /// Is asked before a key takes effect, and is where a program stores it. A key of zeros turns
  /// signing off. If this is empty, every key is refused.
  std::function<bool(const wire::Key&)> accepts;
  /// May be empty. It says which frames pass without a good signature, besides a radio's reports.
  std::function<bool(LinkId, wire::Frame)> is_exempt;
  /// This is added to the timestamp that comes with a key. ArduPilot adds a minute.
  wire::Timestamp timestamp_lead = 0;
};

/// The vehicle's side of SETUP_SIGNING. It gives the key to every link of the hub, in place of the
/// link's own, and keeps it only in memory. A hub has at most one, and must outlive it.
class SigningServer {
 public:
  SigningServer(Hub& hub, SigningServerOptions options);
  SigningServer(const SigningServer&) = delete;
  SigningServer& operator=(const SigningServer&) = delete;
  ~SigningServer();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::node
