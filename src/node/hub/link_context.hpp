#pragma once

#include <functional>
#include <memory>

#include "mavloom/signing/key_file.hpp"
#include "node/hub/hub_core.hpp"

namespace mavloom::node {

/// What the peers of one link share.
struct LinkContext {
  HubCore& core;
  LinkId id;
  LinkConfig config;  ///< With its name set.
  route::Link& routing;
  std::shared_ptr<signing::KeyFile> key;  ///< Null on a link without signing.
  /// Either may be empty. They pick the frames that are taken whatever their signature, and those
  /// that are sent without one.
  std::function<bool(wire::Frame)> passes_unchecked;
  std::function<bool(wire::Frame)> leaves_unsigned;

  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  wire::ParserCounters parser;
  std::vector<wire::DialectDifference> differences;
  Instant next_signature_warning;
  /// While the link's first attempt to connect is under way, a replay waits for it until this time.
  Instant awaited_until;
};

}  // namespace mavloom::node
