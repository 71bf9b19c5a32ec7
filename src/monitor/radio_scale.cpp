#include "mavloom/monitor/radio_scale.hpp"

namespace mavloom::monitor {
namespace {

constexpr std::uint32_t radio_system_id = 51;
constexpr std::uint8_t radio_component_id = 68;
constexpr std::uint8_t udp_bridge_component_id = 240;

std::optional<Reception> reception_on_scale(RadioKind kind, std::optional<std::uint8_t> rssi,
                                            std::optional<std::uint8_t> noise) {
  if (!rssi) return std::nullopt;
  if (kind == RadioKind::mlrs) {
    // Its 0 to 254 span -120 to -50 dBm. Its modes receive down to between -105 and -112 dBm.
    constexpr double sensitivity_dbm = -108;
    const double signal_dbm = -120 + *rssi * 70.0 / 254;
    return Reception{signal_dbm, signal_dbm - sensitivity_dbm};
  }
  if (kind != RadioKind::sik || !noise) return std::nullopt;
  constexpr double units_per_db = 1.9;
  return Reception{*rssi / units_per_db - 127, (*rssi - *noise) / units_per_db};
}

}  // namespace

RadioKind kind_of(const RadioReading& radio) {
  if (radio.source.component != radio_component_id) return RadioKind::other;
  // mLRS can be given one of the next three system ids. It has no far noise, and counts no errors.
  const bool has_mlrs_id =
      radio.source.system >= radio_system_id && radio.source.system <= radio_system_id + 3;
  if (has_mlrs_id && !radio.remote_noise && radio.rx_errors == 0 && radio.corrected == 0)
    return RadioKind::mlrs;
  // SiK gives a far noise whenever it gives a far signal. ExpressLRS leaves it at 0.
  const bool fills_as_sik = radio.rssi && radio.noise && radio.remote_rssi && radio.remote_noise &&
                            (radio.remote_noise != 0 || radio.remote_rssi == 0);
  return radio.source.system == radio_system_id && fills_as_sik ? RadioKind::sik : RadioKind::other;
}

std::optional<Reception> near_reception(const RadioReading& radio) {
  return reception_on_scale(kind_of(radio), radio.rssi, radio.noise);
}

std::optional<Reception> far_reception(const RadioReading& radio) {
  if (lacks_partner(radio)) return std::nullopt;
  return reception_on_scale(kind_of(radio), radio.remote_rssi, radio.remote_noise);
}

bool lacks_partner(const RadioReading& radio) {
  const RadioKind kind = kind_of(radio);
  return (kind == RadioKind::sik && radio.remote_rssi == 0) ||
         (kind == RadioKind::mlrs && !radio.rssi && !radio.remote_rssi);
}

bool counts_errors(const RadioReading& radio) {
  return radio.source.component != udp_bridge_component_id;
}

}  // namespace mavloom::monitor
