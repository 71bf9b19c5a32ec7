#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>

#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/esc_telemetry_1_to_4.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/named_value_float.hpp"
#include "mavloom/messages/raw_imu.hpp"
#include "mavloom/messages/system_time.hpp"
#include "telemetry_script.hpp"

namespace mavloom::log {

/// Writes a random log in which all happens that makes a record depend on those before it: types
/// are defined late or anew, clocks jump, senders come and reboot, and the date is found and
/// changes. It has damage, and payloads that look like records.
class EventfulLog {
 public:
  explicit EventfulLog(unsigned seed) : random_(seed) {}

  std::string write(Format format, std::size_t size) {
    if (format == Format::dataflash_bin) begin_dataflash();
    if (format == Format::ulog) begin_ulog();
    while (out_.size() < size) {
      move_clocks();
      const std::size_t start = out_.size();
      if (format == Format::dataflash_bin) add_dataflash();
      if (format == Format::ulog) add_ulog();
      if (format == Format::tlog) add_tlog();
      if (one_in(150) && start > 0) damage_from(start);
    }
    return out_.substr(0, size);
  }

 private:
  static constexpr std::uint64_t second = 1'000'000;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  void move_clocks() {
    const std::uint64_t step = one_in(200) ? below(5 * second) : below(20'000);
    boot_us_ += step;
    date_us_ += step;
    if (one_in(500)) boot_us_ = below(second);
    if (one_in(900)) boot_us_ += 4300 * second;
    if (one_in(700)) date_us_ += below(14'400) * second - 7200 * second;
  }

  // A stamp mostly lags a little, and now and then is stale or corrupted.
  std::uint64_t stamp_near(std::uint64_t time_us) {
    if (one_in(200)) return one_in(2) ? 0 : random_() * random_();
    return time_us - std::min<std::uint64_t>(time_us, below(one_in(50) ? 3 * second : 3000));
  }

  void damage_from(std::size_t start) {
    const std::size_t at = start + below(out_.size() - start);
    if (one_in(2)) {
      out_[at] = static_cast<char>(random_());
      return;
    }
    out_.resize(at);
    if (one_in(2)) out_.append(below(one_in(8) ? 5000 : 40), one_in(2) ? '\0' : 'D');
  }

  std::uint8_t instance() { return static_cast<std::uint8_t>(below(3)); }
  float value() { return static_cast<float>(below(4)); }

  void begin_dataflash() {
    out_ = bin_format(1, 16, "IMU", "QBf", "TimeUS,I,X") + bin_format(2, 7, "BARE", "f", "X") +
           bin_format(3, 18, "GPS", "QBIH", "TimeUS,Status,GMS,GWk") +
           bin_format(4, 75, "MSG", "QZ", "TimeUS,Message") +
           bin_format(5, 44, "FMTU", "QBNN", "TimeUS,FmtType,UnitIds,MultIds") +
           bin_format(6, 9, "OLD", "Ih", "TimeMS,X");
  }

  void add_dataflash() {
    const std::uint64_t time = stamp_near(boot_us_);
    const auto imu = [&] { return bin_record(1, time, instance(), value()); };
    const auto week_ms = static_cast<std::uint32_t>(date_us_ / 1000 % 604'800'000);
    if (one_in(200)) {
      out_ += bin_format(7, 15, one_in(2) ? "LATE" : "ANEW", "Qf", "TimeUS,X");
    } else if (one_in(200)) {
      out_ += bin_record(5, time, std::uint8_t{1}, padded("s#-", 16), padded("F--", 16));
    } else if (one_in(20)) {
      out_ +=
          bin_record(3, time, static_cast<std::uint8_t>(below(5)), week_ms, std::uint16_t{2300});
    } else if (one_in(20)) {
      out_ += bin_record(4, time, padded(imu() + imu() + imu(), 64));
    } else if (one_in(20)) {
      out_ += bin_record(2, value());
    } else if (one_in(8)) {
      out_ += bin_record(6, static_cast<std::uint32_t>(time / 1000), std::int16_t{-2});
    } else {
      out_ += one_in(4) ? bin_record(7, time, value()) : imu();
    }
  }

  void begin_ulog() {
    out_ += ulog_start() + ulog_message('F', "a:uint64_t timestamp;float x;uint8_t[4] _padding0;") +
            ulog_message('F', "bare:float x;") +
            ulog_message('F', "long:uint64_t timestamp;uint8_t[2100] x;") +
            ulog_message('F',
                         "sensor_gps:uint64_t timestamp;uint64_t time_utc_usec;uint8_t fix_type;") +
            ulog_subscription(0, "a") + ulog_subscription(1, "bare") +
            ulog_subscription(2, "long") + ulog_subscription(3, "sensor_gps");
  }

  void add_ulog() {
    const std::uint64_t time = stamp_near(boot_us_);
    const auto data = [&](std::uint16_t id) { return ulog_message('D', id, time, value()); };
    if (one_in(1500)) return begin_ulog();
    if (one_in(100)) {
      out_ += ulog_subscription(4, "a", instance());
    } else if (one_in(400)) {
      const std::string key = "uint64_t boot_time_utc_us";
      out_ += ulog_message('I', static_cast<std::uint8_t>(key.size()), key, date_us_ - boot_us_);
    } else if (one_in(600)) {
      out_ += ulog_message('D', std::uint16_t{2}, time, padded(data(0) + data(0) + data(0), 2100));
    } else if (one_in(200)) {
      out_ += ulog_message('O', std::uint16_t{40});
    } else if (one_in(20)) {
      out_ +=
          ulog_message('D', std::uint16_t{3}, time, date_us_, static_cast<std::uint8_t>(below(5)));
    } else if (one_in(20)) {
      out_ += ulog_message('D', std::uint16_t{1}, value());
    } else {
      out_ += data(one_in(10) ? 4 : 0);
    }
  }

  void add_tlog() {
    TelemetryScript script{.now_us = static_cast<std::int64_t>(stamp_near(date_us_))};
    const wire::Address source{one_in(6) ? 2U + instance() : 1U, 1};
    const std::uint64_t sent_us = stamp_near(boot_us_);
    const auto sent_ms = static_cast<std::uint32_t>(sent_us / 1000);
    if (one_in(20)) {
      script.add_heartbeat();
    } else if (one_in(20)) {
      script.add(msg::SystemTime{.time_unix_usec = date_us_, .time_boot_ms = sent_ms}, source);
    } else if (one_in(30)) {
      TelemetryScript carried{.now_us = script.now_us};
      carried.fly(sent_ms % 1000, sent_ms % 1000 + 500);
      msg::FileTransferProtocol transfer;
      std::ranges::copy(carried.tlog, transfer.payload.begin());
      script.add(transfer, source);
    } else if (one_in(30)) {
      script.add(msg::NamedValueFloat{.time_boot_ms = sent_ms, .name = one_in(2) ? "a" : "b"},
                 source);
    } else if (one_in(8)) {
      script.add(msg::BatteryStatus{.id = instance()}, source);
    } else if (one_in(8)) {
      script.add(msg::EscTelemetry1To4{}, source);
    } else if (one_in(3)) {
      const std::uint64_t time = one_in(30) ? date_us_ : sent_us & 0xFFFF'FFFFU;
      script.add(msg::RawImu{.time_usec = time, .id = instance()}, source);
    } else {
      script.add(msg::Attitude{.time_boot_ms = sent_ms, .roll = value()}, source);
    }
    out_ += script.tlog;
  }

  std::mt19937 random_;
  std::uint64_t boot_us_ = 20 * second;
  std::uint64_t date_us_ = TelemetryScript::start_us;
  std::string out_;
};

}  // namespace mavloom::log
