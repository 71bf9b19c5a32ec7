#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/node/hub.hpp"

namespace mavloom::node {

/// The links on which one vehicle is heard, and what each has lately lost of it.
class VehiclePaths {
 public:
  explicit VehiclePaths(wire::Address source) : source_(source) {}

  /// Notes a frame, and returns whether it should be read. Links that are not in one `group` may
  /// bring the same frames at different times, or two vehicles with one id. So one of them is
  /// followed until it falls silent.
  bool hear(const Crossing& at, const std::string& group, const Hub& hub);

  void remove(LinkId link) { paths_.erase(link); }

  /// Those that were in use when the vehicle was last heard.
  std::vector<LinkId> links() const;

  /// The least share of frames that one of those has lost.
  std::optional<double> loss(const HubStatistics& statistics) const;

 private:
  struct Path {
    Instant heard;
    /// Loss is counted from `older`. Every so often `newer` takes its place.
    monitor::SourceLoss older;
    monitor::SourceLoss newer;
    Instant next_mark;
  };

  monitor::SourceLoss counts_on(const LinkStatistics& link) const;

  wire::Address source_;
  std::map<LinkId, Path> paths_;
  LinkId followed_link_ = 0;
  std::string followed_group_;
  std::optional<Instant> followed_heard_;
};

}  // namespace mavloom::node
