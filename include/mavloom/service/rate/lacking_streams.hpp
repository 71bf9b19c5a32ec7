#pragma once

#include <memory>
#include <vector>

#include "mavloom/service/host.hpp"

namespace mavloom::service {

struct StreamNeed {
  wire::MessageId id = 0;
  double hz = 1;  ///< Above zero.
};

/// Asks a component for the messages that it does not send, or sends far too seldom, and again if
/// they stop, as after a reboot. It reads each rate before it sets it, and so never lowers one. The
/// rates stay when it goes, since another program may rely on them by then.
class StreamKeeper {
 public:
  /// How long it first listens for what comes unasked.
  static constexpr Duration time_to_listen = std::chrono::milliseconds(1100);

  StreamKeeper(Host& host, const Peer& peer, const std::vector<StreamNeed>& needs);
  StreamKeeper(const StreamKeeper&) = delete;
  StreamKeeper& operator=(const StreamKeeper&) = delete;
  ~StreamKeeper();

  /// Adds a need, or raises the rate of one. This rate is read even if the message comes nearly as
  /// often.
  void need(const StreamNeed& need);

  /// Whether each message has come, or been asked for in vain.
  bool has_tried_all() const;

 private:
  class Stream;

  Host& host_;
  Peer peer_;
  std::vector<std::unique_ptr<Stream>> streams_;
};

}  // namespace mavloom::service
