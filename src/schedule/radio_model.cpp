// A discrete-event model of two SiK radios. A byte passes from the serial driver over the cable
// into the radio's buffer, crosses the air in a packet, and leaves by the far cable.
//
// The air is divided into windows that belong to the two radios in turn, and a radio with nothing
// to send yields its window to the other. `advance` steps from one event on the air to the next: it
// fills both buffers up to that time, finishes the packet in the air, and starts another.

#include "mavloom/schedule/radio_model.hpp"

#include <algorithm>

#include "mavloom/messages/radio_status.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::schedule {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_ecc_packet_bytes = 118;
constexpr std::size_t max_packet_bytes = 250;
constexpr Duration max_air_window = 131ms;
constexpr std::size_t least_window_bytes = 32;
// A start bit, eight data bits and a stop bit.
constexpr double cable_bits_per_byte = 10.0;
// A radio reports its partner's readings for this long after the link is lost.
constexpr Duration remote_reading_lifetime = 3s;

/// The radios take turns in windows of equal length, with a silence after each.
struct AirTiming {
  Duration byte{};
  Duration packet_overhead{};
  Duration window{};
  Duration turn{};
  std::size_t packet_limit = 0;

  explicit AirTiming(const RadioSettings& settings) {
    constexpr Duration tick = 16us;  // The firmware's unit of time.
    const Duration plain_byte = tick * ((8 + 8000 / std::max<int>(settings.air_rate, 1)) / 16 + 1);
    byte = settings.ecc ? 2 * plain_byte : plain_byte;
    packet_overhead = 13 * (plain_byte + tick) + (settings.ecc ? 6 : 2) * byte;
    packet_limit = settings.ecc ? max_ecc_packet_bytes : max_packet_bytes;
    // A window holds three full packets, up to a limit. At the lowest air rates it exceeds that
    // limit, as it must hold at least one short packet.
    window = std::max(std::min<Duration>(3 * time_of(packet_limit), max_air_window),
                      time_of(least_window_bytes));
    turn = window + 2 * packet_overhead;
  }

  Duration time_of(std::size_t bytes) const {
    return packet_overhead + static_cast<Duration::rep>(bytes) * byte;
  }
  std::size_t packet_within(Duration time) const {
    return std::clamp<Duration::rep>((time - packet_overhead) / byte, 0, packet_limit);
  }
  std::size_t bytes_within(Duration time) const {
    std::size_t total = 0;
    while (const std::size_t size = packet_within(time)) {
      total += size;
      time -= time_of(size);
    }
    return total;
  }
};

double power(double base, std::size_t exponent) {
  double result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result *= base;
    base *= base;
  }
  return result;
}

/// The chance that a Golay word of 24 bits has no more than the three errors it can repair.
double repairable_word(double flip) {
  // The number of ways to choose 0, 1, 2 and 3 of 24 bits.
  constexpr std::array<double, 4> ways = {1, 24, 276, 2024};
  double sum = 0;
  for (std::size_t errors = 0; errors < ways.size(); ++errors) {
    sum += ways[errors] * power(flip, errors) * power(1 - flip, 24 - errors);
  }
  return sum;
}

}  // namespace

RadioCapacity radio_capacity(const RadioSettings& settings) {
  const AirTiming air(settings);
  const double cycle = to_seconds(2 * air.turn);
  const double own = air.bytes_within(air.window) / cycle;
  const double yielded = air.bytes_within(air.window - air.packet_overhead) / cycle;
  const double cable = settings.baud / cable_bits_per_byte;
  return {std::min(own, cable), std::min(own + yielded, cable)};
}

bool RadioModel::Framing::take(std::uint8_t byte) {
  if (position == 0 && byte != wire::v1_marker && byte != wire::v2_marker) return false;
  if (position < header.size()) header[position] = byte;
  ++position;
  if (position < 3 || position < wire::Frame(header.data(), nullptr).size()) return false;
  position = 0;
  return true;
}

RadioModel::RadioModel(const RadioSettings& settings, std::uint64_t seed)
    : settings_(settings), random_(seed) {}

void RadioModel::change(const RadioSettings& settings, Instant now) {
  advance(now);
  if (settings_.loss < 1) lost_since_ = now;
  settings_ = settings;
}

bool RadioModel::write(Side side, wire::Bytes bytes, Instant now) {
  advance(now);
  End& to = end(side);
  if (bytes.size() > to.driver.room()) return false;
  for (const std::uint8_t byte : bytes) to.driver.push(byte);
  to.counters.written += bytes.size();
  if (sender_ == nullptr) next_on_air_ = std::min(next_on_air_, now + cable_time(1));
  return true;
}

std::size_t RadioModel::driver_bytes(Side side, Instant now) {
  advance(now);
  return end(side).driver.size;
}

wire::Bytes RadioModel::read(Side side, Instant now) {
  advance(now);
  End& from = end(side);
  const double spoilt_byte = 1 - power(1 - settings_.cable_errors, 8);
  std::size_t count = 0;
  while (from.output.size != 0 && from.output_time + cable_time(1) <= now) {
    from.output_time += cable_time(1);
    const unsigned flipped = chance(spoilt_byte) ? 1U << (random_ >> 61U) : 0;
    from.handed_out[count++] = from.output.pop() ^ flipped;
  }
  return {from.handed_out.data(), count};
}

Instant RadioModel::deadline() const {
  constexpr std::size_t chunk = 16;  // A UART's receive buffer gathers this many bytes.
  Instant next = next_on_air_;
  for (const End& each : ends_) {
    if (each.output.size == 0) continue;
    next = std::min(next, each.output_time + cable_time(std::min(each.output.size, chunk)));
  }
  return next;
}

std::uint8_t RadioModel::txbuf(Side side) const {
  return end(side).buffer.room() * 100 / sik_buffer_size;
}

void RadioModel::advance(Instant now) {
  while (next_on_air_ <= now) {
    const Instant time = next_on_air_;
    for (End& each : ends_) fill_buffer(each, time);
    if (sender_ != nullptr) finish_packet(time);
    next_on_air_ = use_air(time);
  }
  for (End& each : ends_) fill_buffer(each, now);
}

void RadioModel::fill_buffer(End& end, Instant now) const {
  const Duration byte_time = cable_time(1);
  while (end.driver.size != 0 && end.input_time + byte_time <= now) {
    end.input_time += byte_time;
    const std::uint8_t byte = end.driver.pop();
    if (end.buffer.room() == 0) {
      ++end.counters.overflowed;
    } else {
      end.buffer.push(byte);
    }
  }
  if (end.driver.size == 0) end.input_time = now;
}

// Starts a packet or yields the window, and returns the time of the next event on the air.
Instant RadioModel::use_air(Instant now) {
  const auto has_data = [](const End& each) { return each.buffer.size + each.driver.size != 0; };
  if (!has_data(ends_[0]) && !has_data(ends_[1])) return never;

  const AirTiming air(settings_);
  const auto turn = now.time_since_epoch() / air.turn;
  const Instant window_end = Instant(turn * air.turn) + air.window;
  const Instant next_window = Instant((turn + 1) * air.turn);
  End& owner = ends_[turn % 2 == 0 ? 0 : 1];
  const bool has_yielded = yielded_until_ == next_window;
  if (now >= window_end) return next_window;
  if (!has_yielded && !has_data(owner)) {
    yielded_until_ = next_window;
    return now + air.packet_overhead;  // It yields by sending an empty packet.
  }
  End& sender = has_yielded ? other(owner) : owner;
  const Instant next = has_data(sender) ? start_packet(sender, now, window_end) : never;
  return next == never ? next_window : next;
}

// Returns `never` if the sender must wait for another window.
Instant RadioModel::start_packet(End& sender, Instant now, Instant window_end) {
  const AirTiming air(settings_);
  const std::size_t limit = air.packet_within(window_end - now);
  const std::size_t available = std::min(limit, sender.buffer.size);

  // A packet ends where a frame does, unless no packet could hold that frame.
  std::size_t size = 0;
  Framing ahead = sender.framing;
  for (std::size_t i = 0; i < available; ++i) {
    ahead.take(sender.buffer.at(i));
    if (ahead.position == 0) size = i + 1;
  }
  if (size == 0) {
    if (available < limit && sender.driver.size != 0) return now + cable_time(4);
    const bool is_cut_by_window = limit < air.packet_within(air.window - air.packet_overhead);
    if (available == limit && (is_cut_by_window || limit == 0)) return never;
    size = available;
  }

  for (std::size_t i = 0; i < size; ++i) {
    packet_[i] = sender.buffer.pop();
    if (!sender.framing.take(packet_[i])) continue;
    const wire::Frame frame(sender.framing.header.data(), nullptr);
    if (frame.id() != 0 || !settings_.reports) continue;
    sender.owes_report = true;
    sender.report_version = frame.version();
  }
  packet_size_ = size;
  sender_ = &sender;
  report(sender, now);
  return now + air.time_of(size);
}

void RadioModel::finish_packet(Instant now) {
  End& sender = *sender_;
  End& receiver = other(sender);
  sender_ = nullptr;
  if (survives_air(sender)) {
    sender.counters.delivered += packet_size_;
    put_out(receiver, {packet_.data(), packet_size_}, now);
  } else {
    sender.counters.lost += packet_size_;
  }
  receiver.is_receiving_frame = sender.framing.position != 0 && sender.buffer.size != 0;
  report(receiver, now);
}

bool RadioModel::survives_air(End& sender) {
  if (chance(settings_.loss)) return false;
  const std::size_t bits = packet_size_ * (settings_.ecc ? 16 : 8);
  const double clean = power(1 - settings_.bit_errors, bits);
  if (!chance(1 - clean)) return true;
  if (settings_.ecc) {
    const double usable = power(repairable_word(settings_.bit_errors), (bits + 23) / 24);
    if (chance((usable - clean) / (1 - clean))) {
      ++sender.counters.repaired_packets;
      return true;
    }
  }
  ++sender.counters.damaged_packets;
  return false;
}

void RadioModel::report(End& end, Instant now) {
  if (!end.owes_report || end.is_receiving_frame) return;
  end.owes_report = false;
  const RadioCounters& incoming = other(end).counters;
  const bool hears_remote = settings_.loss < 1 || now < lost_since_ + remote_reading_lifetime;
  const auto remote = [&](std::uint8_t reading) -> std::uint8_t {
    return hears_remote ? reading : 0;
  };
  const msg::RadioStatus status{.rssi = settings_.rssi,
                                .remrssi = remote(settings_.rssi),
                                .txbuf = txbuf(&end == ends_.data() ? Side::air : Side::ground),
                                .noise = settings_.noise,
                                .remnoise = remote(settings_.noise),
                                .rxerrors = static_cast<std::uint16_t>(incoming.damaged_packets),
                                .fixed = static_cast<std::uint16_t>(incoming.repaired_packets)};
  const wire::Header header{
      {51, 68}, static_cast<std::uint8_t>(end.counters.reports++), end.report_version};
  put_out(end, wire::pack(header, status).bytes(), now);
}

void RadioModel::put_out(End& end, wire::Bytes bytes, Instant now) {
  if (end.output.size == 0) end.output_time = now;
  const std::size_t taken = std::min(bytes.size(), end.output.room());
  for (const std::uint8_t byte : bytes.first(taken)) end.output.push(byte);
  other(end).counters.overflowed += bytes.size() - taken;
}

Duration RadioModel::cable_time(std::size_t bytes) const {
  const Duration byte = Duration(10s) / std::max<std::uint32_t>(settings_.baud, 1);
  return static_cast<Duration::rep>(bytes) * byte;
}

bool RadioModel::chance(double probability) {
  if (probability <= 0) return false;
  // The random numbers come from SplitMix64.
  std::uint64_t mixed = random_ += 0x9E3779B97F4A7C15;
  mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EB;
  return static_cast<double>((mixed ^ (mixed >> 31U)) >> 11U) * 0x1p-53 < probability;
}

}  // namespace mavloom::schedule
