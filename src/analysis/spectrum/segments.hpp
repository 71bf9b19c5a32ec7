#pragma once

#include <array>
#include <span>
#include <vector>

#include "analysis/input/imu/samples.hpp"

namespace mavloom::analysis::spectrum {

/// The spectrum of about a second of samples, and what the motors did meanwhile.
struct Segment {
  Span span;
  SegmentRecord record;
  double throttle = unknown_value;  ///< In percent.
  /// The mean speed of the motors, and the extremes that any of them reached.
  double motor_hz = unknown_value;
  double slowest_hz = unknown_value;
  double fastest_hz = unknown_value;
  std::array<std::vector<float>, 3> density;
};

/// All the segments of one stream, in time order.
struct Channel {
  imu::Origin origin;
  double resolution_hz = 0;
  std::vector<Segment> segments;  ///< It has none if its samples are too slow or too broken.

  double half_rate_hz() const { return origin.rate_hz / 2; }
};

/// Some of a channel's segments. There is at least one.
struct Selection {
  const Channel* channel = nullptr;
  std::vector<const Segment*> segments;

  std::size_t bins() const { return segments.front()->density.front().size(); }
  double resolution_hz() const { return channel->resolution_hz; }
  double sampled_s() const;
};

struct Drive {
  std::vector<Points> throttles;  ///< One for each flight.
  imu::MotorSpeeds speeds;
};

/// Joins the streams of one origin, and cuts them into Hann windows that overlap by half.
std::vector<Channel> make_channels(std::vector<imu::Stream> streams, const Drive& drive);

std::vector<float> mean_density(std::span<const Segment* const> segments, std::size_t axis);

}  // namespace mavloom::analysis::spectrum
