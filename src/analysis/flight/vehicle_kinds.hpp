#pragma once

#include <cstdint>
#include <initializer_list>

#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::analysis {

/// A set of vehicle kinds. A kind that is added later belongs to `all`, and to what is made from it
/// by `except`, but to no set that lists its members.
class VehicleKinds {
 public:
  constexpr VehicleKinds(std::initializer_list<autopilot::VehicleKind> kinds) {
    for (const autopilot::VehicleKind kind : kinds) bits_ |= bit_of(kind);
  }

  static constexpr VehicleKinds all() { return with_bits(~std::uint64_t{0}); }
  constexpr VehicleKinds except(VehicleKinds others) const {
    return with_bits(bits_ & ~others.bits_);
  }
  constexpr bool contains(autopilot::VehicleKind kind) const { return (bits_ & bit_of(kind)) != 0; }
  friend constexpr bool operator==(VehicleKinds, VehicleKinds) = default;

 private:
  static constexpr unsigned max_kinds = 64;

  static constexpr std::uint64_t bit_of(autopilot::VehicleKind kind) {
    const auto number = static_cast<unsigned>(kind);
    return number < max_kinds ? std::uint64_t{1} << number : 0;
  }
  static constexpr VehicleKinds with_bits(std::uint64_t bits) {
    VehicleKinds kinds(std::initializer_list<autopilot::VehicleKind>{});
    kinds.bits_ = bits;
    return kinds;
  }

  std::uint64_t bits_ = 0;
};

inline constexpr VehicleKinds rotorcraft_kinds{autopilot::VehicleKind::multicopter,
                                               autopilot::VehicleKind::helicopter};
inline constexpr VehicleKinds hovering_kinds{autopilot::VehicleKind::multicopter,
                                             autopilot::VehicleKind::helicopter,
                                             autopilot::VehicleKind::vtol};
inline constexpr VehicleKinds winged_kinds{autopilot::VehicleKind::plane,
                                           autopilot::VehicleKind::vtol};
/// These never take off: they are under way for as long as they are armed.
inline constexpr VehicleKinds surface_kinds{autopilot::VehicleKind::rover,
                                            autopilot::VehicleKind::submarine};

}  // namespace mavloom::analysis
