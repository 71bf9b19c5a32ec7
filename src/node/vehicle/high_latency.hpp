#pragma once

#include <optional>
#include <set>
#include <span>

#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::node {

/// Sums up, as HIGH_LATENCY2, what a vehicle published between two reports.
class HighLatencyReport {
 public:
  /// The messages that it reads.
  static std::span<const wire::MessageId> sources();

  void gather(wire::Frame frame);
  bool has_seen(wire::MessageId id) const { return seen_.contains(id); }

  /// The summary, without its timestamp.
  msg::HighLatency2 summary() const;

 private:
  struct Readings {
    double sum = 0;
    double least = 0;
    double most = 0;
    std::size_t count = 0;

    void add(double reading);
    double mean() const { return count == 0 ? 0 : sum / static_cast<double>(count); }
  };

  void gather_motion(wire::Frame frame);
  void gather_health(wire::Frame frame);

  std::set<wire::MessageId> seen_;
  msg::HighLatency2 latest_;
  Readings throttle_;
  Readings airspeed_;
  Readings airspeed_error_;
  Readings groundspeed_;
  Readings windspeed_;
  Readings climb_;
  Readings horizontal_error_;
  Readings vertical_error_;
  Readings temperature_;
  Readings battery_;
};

}  // namespace mavloom::node
