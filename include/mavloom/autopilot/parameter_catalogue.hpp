#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::autopilot {

struct NamedValue {
  double value = 0;
  std::string name;

  friend bool operator==(const NamedValue&, const NamedValue&) = default;
};

struct NamedBit {
  static constexpr unsigned highest = 31;

  unsigned bit = 0;  ///< Its position: bit 3 has the value 8.
  std::string name;

  friend bool operator==(const NamedBit&, const NamedBit&) = default;
};

/// What an autopilot's documentation says of a parameter. Whatever it leaves out is empty. The
/// texts come from a file or a vehicle, so pass them through `base::printable` for a terminal.
struct ParameterDescription {
  std::string name;
  std::string title;
  std::string description;
  std::string unit;
  std::optional<double> min;
  std::optional<double> max;
  /// The firmware's default, which an airframe may replace. ArduPilot's file has none.
  std::optional<double> default_value;
  std::vector<NamedValue> values;
  std::vector<NamedBit> bits;
  /// Only `values` are allowed. ArduPilot's lists are never taken so, as many are only examples.
  bool has_only_named_values = false;
  bool needs_reboot = false;
  /// The autopilot writes it by itself, as it does a calibration.
  bool is_measured = false;

  /// Whether the value is within the range, or is a named value or the default. Numbers are
  /// compared as the 32-bit floats in which they travel.
  bool allows(double value) const;

  /// What is allowed, such as "30 to 300000 cm" or "at least 0". It is empty if everything is.
  std::string range_text() const;

  /// The value's name, or the names of its bits with "|" between them, or nothing.
  std::string meaning_of(double value) const;

  /// The value that has this name, or the mask of bits whose names are joined by "|", "," or "+".
  /// Case, spaces, hyphens and underscores do not matter. An error lists the names.
  Result<double> value_named(std::string_view text) const;

  friend bool operator==(const ParameterDescription&, const ParameterDescription&) = default;
};

/// The descriptions of one firmware's parameters.
class ParameterCatalogue {
 public:
  /// The limit on an apm.pdef.xml. ArduCopter's has 2.4 MB.
  static constexpr std::size_t max_pdef_bytes = std::size_t{32} << 20U;

  ParameterCatalogue() = default;

  /// Where a name is described twice, as ArduCopter's gains are for multicopters and helicopters,
  /// the result allows whatever either description does.
  ParameterCatalogue(Firmware firmware, std::vector<ParameterDescription> descriptions);

  /// Reads a component's parameter metadata, plain or packed, as PX4 serves it.
  static Result<ParameterCatalogue> read_metadata(std::string_view file);

  /// Reads ArduPilot's apm.pdef.xml, and gives a catalogue for each firmware that it describes.
  static Result<std::vector<ParameterCatalogue>> read_pdef(std::string_view file);

  /// The JSON that `read_metadata` reads, for `service::serve_metadata`. The parameters that are
  /// not named in `integers` are described as floats.
  std::string write_metadata(std::span<const std::string> integers) const;

  /// It is unknown for metadata, which does not say.
  Firmware firmware() const { return firmware_; }

  /// These are valid as long as the catalogue. `all` is sorted by name, and `find` may give null.
  std::span<const ParameterDescription> all() const { return descriptions_; }
  const ParameterDescription* find(std::string_view name) const;

 private:
  Firmware firmware_ = Firmware::unknown;
  std::vector<ParameterDescription> descriptions_;
};

/// One of ArduPilot's firmwares, each of which has an apm.pdef.xml of its own.
struct PdefFirmware {
  Firmware firmware;
  std::string_view keyword;  ///< Such as "copter".
  std::string_view title;    ///< As the file calls it, such as "ArduCopter".
};

std::span<const PdefFirmware> pdef_firmwares();

/// The entry of `pdef_firmwares` for this firmware, or null.
const PdefFirmware* find_pdef_firmware(Firmware firmware);

}  // namespace mavloom::autopilot
