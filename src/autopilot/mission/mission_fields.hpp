#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "mavloom/autopilot/mission_traits.hpp"

// The fields in which autopilots store the parameters of an item.
namespace mavloom::autopilot {

enum class ItemField : std::uint8_t {
  none,        ///< Not stored.
  real,        ///< As it came.
  half_float,  ///< With 11 bits of precision.
  u8,          ///< This and the next three drop the fraction, and wrap.
  i8,
  u16,
  i16,
  up_to_255,     ///< A whole number, limited to 255.
  hundredths,    ///< Hundredths, in 16 bits.
  flag,          ///< Whether it is above 0.
  heading,       ///< From 0 to 360 degrees.
  side,          ///< Only the sign, where the size means nothing to the autopilot.
  radius,        ///< Whole metres in 16 bits, and the sign.
  radius_sign,   ///< Only the sign, though the size would matter.
  turns,         ///< 256ths below one turn, and then whole turns up to 255.
  turns_radius,  ///< Metres up to 255, and then tens of metres up to 2,550.
  jump_count,    ///< 16 bits without a sign, so that -1, "for ever", reads 65535.
  mount_mode,    ///< Always MAV_MOUNT_MODE_MAVLINK_TARGETING.
};

using ItemFields = std::array<ItemField, 7>;

/// The fields of the item's seven parameters. It is empty for an item that this autopilot is not
/// known to store.
std::optional<ItemFields> fields_of(const MissionTraits& traits, MissionType type,
                                    const MissionItem& item);

/// What is read from a field after `value` was written to it.
double stored_in(ItemField field, double value);

/// Whether the field loses no more of `value` than a fraction of its unit.
bool fits_in(ItemField field, double value);

}  // namespace mavloom::autopilot
