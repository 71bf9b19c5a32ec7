#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/link/transport_config.hpp"
#include "mavloom/log/recorder.hpp"
#include "mavloom/monitor/loss.hpp"
#include "mavloom/node/shaping.hpp"
#include "mavloom/route/accounts.hpp"
#include "mavloom/wire/parser.hpp"

namespace mavloom::node {

/// Neither kind of id is ever used twice by one `Hub`.
using LinkId = std::uint32_t;
using PeerId = std::uint32_t;

/// Something that the operator should know. The text may quote a peer or a file.
struct Notice {
  enum class Level { debug, info, warning };

  Level level = Level::info;
  std::string text;
  WallTime time;
};

struct PeerStatistics {
  PeerId id = 0;
  std::string address;
  /// False while the link is down, or once a UDP sender has timed out.
  bool active = false;
  /// The components that routes lead to through this peer.
  std::vector<wire::Address> sources;
  /// Empty while its frames go straight to the link.
  std::optional<ShapingStatistics> shaping;
};

/// Counters run from the opening of the link.
struct LinkStatistics {
  LinkId id = 0;
  std::string name;
  std::string spelling;
  std::string group;
  link::State state = link::State::connecting;
  std::string state_detail;
  /// The port that a listener is bound to, or 0.
  std::uint16_t local_port = 0;

  std::uint64_t bytes_in = 0;  ///< Malformed ones included.
  std::uint64_t bytes_out = 0;
  wire::ParserCounters parser;
  std::vector<wire::DialectDifference> dialect_differences;
  route::Account in;
  route::Account out;
  /// Frames that never reached this link, by their senders' sequence numbers.
  std::vector<monitor::SourceLoss> loss;

  std::vector<PeerStatistics> peers;
  std::uint64_t peers_refused = 0;
};

struct HubStatistics {
  Instant time;
  std::vector<LinkStatistics> links;
  std::optional<log::RecordingStatus> recording;
  /// The latest 64 notices above debug level, oldest first.
  std::vector<Notice> notices;
};

}  // namespace mavloom::node
