#pragma once

#include <cstdint>
#include <random>

#include "sim/geometry.hpp"

namespace mavloom::sim {

/// Draws random numbers. The standard's distributions differ between libraries, so it has its own,
/// and a seed gives the same draws everywhere.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : engine_(seed) {}

  /// From 0 up to 1.
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

  /// Close to normal: the sum of four uniform draws.
  double normal(double deviation) {
    const std::uint64_t bits = engine_();
    const auto sum =
        (bits & 0xFFFFU) + (bits >> 16U & 0xFFFFU) + (bits >> 32U & 0xFFFFU) + (bits >> 48U);
    return (static_cast<double>(sum) / 0xFFFF - 2) * std::numbers::sqrt3 * deviation;
  }
  Vec3 vector(double deviation) {
    return {normal(deviation), normal(deviation), normal(deviation)};
  }

  /// The next value of a drift that stays about `deviation` in size, and forgets in `memory`
  /// seconds.
  Vec3 drift(const Vec3& value, double deviation, double memory, double dt) {
    return value * (1 - dt / memory) + vector(deviation * std::sqrt(2 * dt / memory));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mavloom::sim
