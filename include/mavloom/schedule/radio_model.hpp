#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::schedule {

/// The air rates that SiK firmware offers, in kbit/s.
inline constexpr std::array<std::uint16_t, 13> sik_air_rates = {2,  4,  8,  16,  19,  24, 32,
                                                                48, 64, 96, 128, 192, 250};

/// The bytes that a SiK radio buffers between its serial port and the air. RADIO_STATUS's `txbuf`
/// is the free percentage of them.
inline constexpr std::size_t sik_buffer_size = 1850;

/// The settings of both radios of a pair. The defaults are SiK's, with a clean, strong signal.
struct RadioSettings {
  std::uint16_t air_rate = 64;  ///< In kbit/s, from 2 to 250.
  bool ecc = false;             ///< Golay coding, which halves the rate.
  std::uint32_t baud = 57600;   ///< Of both serial ports, above 0.
  /// The chance that an air packet is not heard at all. At 1 the link is lost.
  double loss = 0;
  /// The chance that a bit flips in the air. The packet is repaired by ECC, or else discarded.
  double bit_errors = 0;
  /// The chance that a bit flips on the cable out of a radio. These errors reach the reader.
  double cable_errors = 0;
  /// The readings that RADIO_STATUS reports. They have no other effect.
  std::uint8_t rssi = 190;
  std::uint8_t noise = 40;
  bool reports = true;  ///< One RADIO_STATUS from 51/68 for each heartbeat sent.
};

/// Upper bounds in bytes/s, which include the serial port's limit. Packets end at the end of a
/// frame, so a few percent less gets through.
struct RadioCapacity {
  double each_way = 0;  ///< With both sides busy.
  double one_way = 0;   ///< With the other side idle.
};
RadioCapacity radio_capacity(const RadioSettings& settings);

/// What became of the data that one side was given. Counts are in bytes unless they say otherwise.
struct RadioCounters {
  std::uint64_t written = 0;     ///< Taken by `write`.
  std::uint64_t overflowed = 0;  ///< Dropped, often in mid-frame, by a full buffer.
  std::uint64_t lost = 0;        ///< In packets that were not heard or not repaired.
  std::uint64_t delivered = 0;   ///< Received by the other radio.
  std::uint64_t damaged_packets = 0;
  std::uint64_t repaired_packets = 0;
  std::uint64_t reports = 0;  ///< RADIO_STATUS frames that this side made.
};

/// A pair of SiK radios and their serial cables. It reads no clock and needs no heap (20 kB), and
/// one seed gives one result. Write to either side at any time, and read both at `deadline()`:
///
///     radio.write(RadioModel::Side::air, frame.bytes(), now);
///     parser.feed(radio.read(RadioModel::Side::ground, now), on_frame);
class RadioModel {
 public:
  /// The two sides behave alike.
  enum class Side : std::uint8_t { air, ground };

  /// The bytes that the serial driver in front of each radio can hold.
  static constexpr std::size_t driver_size = 4096;

  explicit RadioModel(const RadioSettings& settings = {}, std::uint64_t seed = 1);
  RadioModel(const RadioModel&) = delete;
  RadioModel& operator=(const RadioModel&) = delete;

  const RadioSettings& settings() const { return settings_; }
  /// Changes the settings, from the next packet on.
  void change(const RadioSettings& settings, Instant now);

  /// Gives all the bytes to the side's serial driver, or none if they do not fit.
  bool write(Side side, wire::Bytes bytes, Instant now);
  /// The bytes that the side's driver has yet to put on the cable.
  std::size_t driver_bytes(Side side, Instant now);
  /// What has come out of the side's serial port. It is valid until the next `read` of that side.
  wire::Bytes read(Side side, Instant now);

  /// When to read again: `never` while nothing is under way.
  Instant deadline() const;

  const RadioCounters& counters(Side side) const { return end(side).counters; }
  /// The free percentage of the side's buffer.
  std::uint8_t txbuf(Side side) const;

 private:
  template <std::size_t Capacity>
  struct Fifo {
    std::array<std::uint8_t, Capacity> bytes{};
    std::size_t first = 0;
    std::size_t size = 0;

    std::size_t room() const { return Capacity - size; }
    std::uint8_t at(std::size_t index) const { return bytes[(first + index) % Capacity]; }
    void push(std::uint8_t byte) { bytes[(first + size++) % Capacity] = byte; }
    std::uint8_t pop() {
      const std::uint8_t byte = bytes[first];
      first = (first + 1) % Capacity;
      --size;
      return byte;
    }
  };

  /// Follows frames by their headers alone, as the firmware does.
  struct Framing {
    std::array<std::uint8_t, wire::v2_header_size> header{};
    std::size_t position = 0;

    /// Whether the byte ends a frame.
    bool take(std::uint8_t byte);
  };

  struct End {
    Fifo<driver_size> driver;
    Fifo<sik_buffer_size> buffer;
    Fifo<2048> output;
    std::array<std::uint8_t, 2048> handed_out{};
    Instant input_time;  // Up to when each cable's bytes are accounted for.
    Instant output_time;
    Framing framing;
    bool is_receiving_frame = false;
    bool owes_report = false;
    wire::Version report_version = wire::Version::v2;
    RadioCounters counters;
  };

  End& end(Side side) { return ends_[static_cast<std::size_t>(side)]; }
  const End& end(Side side) const { return ends_[static_cast<std::size_t>(side)]; }
  End& other(const End& one) { return ends_[&one == ends_.data() ? 1 : 0]; }

  void advance(Instant now);
  void fill_buffer(End& end, Instant now) const;
  Instant use_air(Instant now);
  Instant start_packet(End& sender, Instant now, Instant window_end);
  void finish_packet(Instant now);
  bool survives_air(End& sender);
  void report(End& end, Instant now);
  void put_out(End& end, wire::Bytes bytes, Instant now);
  Duration cable_time(std::size_t bytes) const;
  bool chance(double probability);

  RadioSettings settings_;
  std::uint64_t random_;
  std::array<End, 2> ends_;
  Instant next_on_air_ = never;
  Instant yielded_until_;
  Instant lost_since_;
  End* sender_ = nullptr;  // Of the packet in the air.
  std::array<std::uint8_t, 250> packet_{};
  std::size_t packet_size_ = 0;
};

}  // namespace mavloom::schedule
