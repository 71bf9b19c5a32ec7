#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

// Axes are north, east, down on the earth, and forward, right, down on the body. Units are SI.
namespace mavloom::sim {

inline constexpr double gravity = 9.80665;
inline constexpr double pi = std::numbers::pi;

constexpr double degrees(double angle) { return angle * 180 / pi; }
constexpr double radians(double angle) { return angle * pi / 180; }
inline double wrap_angle(double angle) { return std::remainder(angle, 2 * pi); }
constexpr double clamp_size(double value, double limit) { return std::clamp(value, -limit, limit); }

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  Vec3 operator+(const Vec3& o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec3 operator-(const Vec3& o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec3 operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  Vec3& operator+=(const Vec3& o) { return *this = *this + o; }
  Vec3 cross(const Vec3& o) const {
    return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x};
  }
  double dot(const Vec3& o) const { return x * o.x + y * o.y + z * o.z; }
  double length() const { return std::sqrt(dot(*this)); }
  Vec3 flat() const { return {x, y, 0}; }
  double bearing() const { return std::atan2(y, x); }
  Vec3 limited(double most) const { return length() > most ? *this * (most / length()) : *this; }
};

inline constexpr Vec3 down{0, 0, 1};

/// Turns body axes into earth axes.
struct Rotation {
  double w = 1;
  Vec3 v;

  static Rotation about(const Vec3& turn) {
    const double angle = turn.length();
    return {std::cos(angle / 2), turn * (angle > 0 ? std::sin(angle / 2) / angle : 0)};
  }
  static Rotation from_euler(double roll, double pitch, double yaw) {
    return about({0, 0, yaw}) * about({0, pitch, 0}) * about({roll, 0, 0});
  }

  /// Keeps the result at unit length, so that rounding cannot build up.
  Rotation operator*(const Rotation& o) const {
    const Rotation product{w * o.w - v.dot(o.v), o.v * w + v * o.w + v.cross(o.v)};
    const double scale = 1 / std::sqrt(product.w * product.w + product.v.dot(product.v));
    return {product.w * scale, product.v * scale};
  }
  Vec3 operator()(const Vec3& body) const { return body + v.cross(v.cross(body) + body * w) * 2; }
  Rotation inverse() const { return {w, v * -1}; }

  /// The shortest turn, in this one's body axes, that leads to `other`.
  Vec3 turn_to(const Rotation& other) const {
    const Rotation change = inverse() * other;
    const double sine = change.v.length();
    return change.v * (sine > 0 ? wrap_angle(2 * std::atan2(sine, change.w)) / sine : 0);
  }
  double tilt_from(const Rotation& other) const {
    return std::acos(clamp_size((*this)(down).dot(other(down)), 1));
  }

  double roll() const {
    return std::atan2(2 * (w * v.x + v.y * v.z), 1 - 2 * (v.x * v.x + v.y * v.y));
  }
  double pitch() const { return std::asin(clamp_size(2 * (w * v.y - v.z * v.x), 1)); }
  double yaw() const { return (*this)({1, 0, 0}).bearing(); }
};

struct Place {
  double latitude = 0;
  double longitude = 0;
  double altitude = 0;  ///< Above sea level.

  /// The place at an offset from this one. The earth is taken as flat, which is accurate enough for
  /// some kilometres.
  Place moved(const Vec3& by) const {
    return {latitude + by.x / metres_per_degree,
            std::remainder(longitude + by.y / metres_per_degree_east(), 360), altitude - by.z};
  }
  Vec3 way_to(const Place& other) const {
    return {(other.latitude - latitude) * metres_per_degree,
            std::remainder(other.longitude - longitude, 360) * metres_per_degree_east(),
            altitude - other.altitude};
  }

 private:
  static constexpr double metres_per_degree = 111'319.5;
  double metres_per_degree_east() const { return metres_per_degree * std::cos(radians(latitude)); }
};

}  // namespace mavloom::sim
