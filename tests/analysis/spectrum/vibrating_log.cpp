#include "vibrating_log.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <stdexcept>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::analysis::vibrating {
namespace {

constexpr double start_s = 10;
constexpr double tick_s = 0.1;
constexpr double swing_rad_s = 2 * std::numbers::pi / 16;
constexpr double counts_per_rad_s = 4000;

using Values = std::vector<log::Value>;

std::uint64_t microseconds(double time) {
  return static_cast<std::uint64_t>(std::llround(time * 1e6));
}
void check(const Result<>& written) {
  if (!written) throw std::runtime_error(written.error().message);
}

// The records of all streams are made one stream after another, and written in time order.
class Recording {
 public:
  explicit Recording(Craft craft) : craft_(std::move(craft)) {}

  const Craft& craft() const { return craft_; }
  double end_s() const { return liftoff_s + craft_.flight_s; }
  bool is_flying(double time) const { return craft_.flies && time >= liftoff_s; }
  double speed_share(double time) const {
    return 1 + craft_.swing * std::sin(swing_rad_s * (time - liftoff_s));
  }
  double throttle(double time) const {
    return is_flying(time) ? hover_throttle_percent / 100 * std::pow(speed_share(time), 2) : 0;
  }
  double height(double time) const { return is_flying(time) ? 5 + time - liftoff_s : 0; }

  std::array<double, 3> sample(double time, double gain) {
    const double turned =
        time - craft_.swing * std::cos(swing_rad_s * (time - liftoff_s)) / swing_rad_s;
    double on_x = 0;
    double on_z = 0;
    for (const Tone& tone : time < liftoff_s ? craft_.ground_tones : craft_.tones) {
      (tone.is_on_z ? on_z : on_x) +=
          gain * tone.amplitude *
          std::sin(2 * std::numbers::pi * tone.hz * (tone.follows_motors ? turned : time));
    }
    return {on_x + noise(), on_x / 2 + noise(), on_z + noise()};
  }

  /// The values of the arrays x, y and z, of which `count` are used.
  void append_arrays(Values& values, double time, const Sampling& sampling, std::size_t count) {
    std::array<std::array<double, 3>, 32> samples{};
    for (std::size_t i = 0; i < count; ++i)
      samples[i] = sample(time + static_cast<double>(i) / sampling.rate_hz, sampling.gain);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (const auto& each : samples) values.emplace_back(each[axis] * counts_per_rad_s);
    }
  }

  /// Calls `make` with the time and the stamp of each record that is not lost.
  template <class Make>
  void for_each_record(const Sampling& sampling, double samples_each, Make make) const {
    for (std::size_t i = 0;; ++i) {
      const double time = start_s + static_cast<double>(i) * samples_each / sampling.rate_hz;
      if (time >= end_s()) return;
      if (!sampling.is_lost || !sampling.is_lost(i))
        make(time, time + (sampling.lateness_s ? sampling.lateness_s(i) : 0));
    }
  }

  template <class Writer, class Type>
  void put(Writer& writer, Type type, double time, Values values) {
    values.insert(values.begin(), microseconds(time));
    records_.emplace(time,
                     [&writer, type, all = std::move(values)] { check(writer.write(type, all)); });
  }

  void write() const {
    for (const auto& [time, record] : records_) record();
  }

 private:
  // The distributions of the standard library differ from one library to the next.
  double noise() {
    return (static_cast<double>(random_()) / std::mt19937::max() - 0.5) * std::sqrt(12.0) *
           craft_.noise;
  }

  Craft craft_;
  std::mt19937 random_{7};
  std::multimap<double, std::function<void()>> records_;
};

// The samplings take turns, and a batch's parts are written after it has been sampled.
void put_batches(Recording& flight, log::DataflashWriter& writer,
                 const std::vector<Sampling>& all) {
  const auto header =
      writer.define({"ISBH", "QHBBHHQf", "TimeUS,N,type,instance,mul,smp_cnt,SampleUS,smp_rate"})
          .value();
  const auto part = writer.define({"ISBD", "QHHaaa", "TimeUS,N,seqno,x,y,z"}).value();
  std::size_t record = 0;
  double time = start_s;
  for (std::size_t number = 0;; ++number) {
    const Sampling& sampling = all[number % all.size()];
    const double end = time + static_cast<double>(sampling.batch_samples) / sampling.rate_hz;
    if (end >= flight.end_s()) return;
    const auto is_kept = [&] { return !sampling.is_lost || !sampling.is_lost(record++); };
    if (is_kept()) {
      flight.put(writer, header, end,
                 {number, 1, sampling.instance, counts_per_rad_s, sampling.batch_samples,
                  microseconds(time), sampling.rate_hz});
    }
    for (std::size_t place = 0; place < sampling.batch_samples / 32; ++place) {
      Values values = {number, place};
      flight.append_arrays(values, time + static_cast<double>(32 * place) / sampling.rate_hz,
                           sampling, 32);
      if (is_kept()) flight.put(writer, part, end, std::move(values));
    }
    time = end + tick_s;
  }
}

void put_dataflash_flight(Recording& flight, log::DataflashWriter& writer) {
  const Craft& craft = flight.craft();
  const auto text = writer.define({"MSG", "QZ", "TimeUS,Message"}).value();
  const auto parameter = writer.define({"PARM", "QNf", "TimeUS,Name,Value"}).value();
  const auto event = writer.define({"EV", "QB", "TimeUS,Id"}).value();
  const auto tuning = writer.define({"CTUN", "Qff", "TimeUS,ThO,Alt"}).value();
  const auto esc = writer.define({"ESC", "QBf", "TimeUS,Instance,RPM"}).value();
  flight.put(writer, text, start_s, {craft.banner});
  for (const auto& [name, value] : craft.parameters)
    flight.put(writer, parameter, start_s, {name, value});
  flight.put(writer, event, start_s, {10});
  if (craft.flies) flight.put(writer, event, liftoff_s, {28});
  flight.for_each_record({"", 1 / tick_s}, 1, [&](double time, double) {
    flight.put(writer, tuning, time, {flight.throttle(time), flight.height(time)});
    for (int motor = 0; motor < 4 && craft.esc_hz > 0; ++motor)
      flight.put(writer, esc, time, {motor, 60 * craft.esc_hz * flight.speed_share(time)});
  });
}

}  // namespace

std::string dataflash_log(Craft craft, const std::vector<Sampling>& samplings) {
  craft.parameters.insert({{"FRAME_CLASS", 1}, {"INS_GYRO_FILTER", 20}});
  Recording flight(std::move(craft));
  std::string out;
  log::DataflashWriter writer(out);
  put_dataflash_flight(flight, writer);
  const auto imu = writer.define({"IMU", "QBfffH", "TimeUS,I,GyrX,GyrY,GyrZ,GHz"}).value();
  const Sampling& first = samplings.front();
  const double filter_hz = first.claimed_hz > 0 ? first.claimed_hz : first.rate_hz;
  flight.for_each_record(first.message == "IMU" ? first : Sampling{"", 1 / tick_s}, 1,
                         [&](double time, double stamp) {
                           const auto [x, y, z] = flight.sample(time, first.gain);
                           flight.put(writer, imu, stamp, {0, x, y, z, filter_hz});
                         });
  if (first.message == "ISBD") put_batches(flight, writer, samplings);
  if (first.message.starts_with("GYR")) {
    const bool has_instance = first.message == "GYR";
    const auto raw = writer
                         .define({first.message, "QBQfff",
                                  has_instance ? "TimeUS,I,SampleUS,GyrX,GyrY,GyrZ"
                                               : "TimeUS,Spare,SampleUS,GyrX,GyrY,GyrZ"})
                         .value();
    for (const Sampling& sampling : samplings) {
      flight.for_each_record(sampling, 1, [&](double time, double stamp) {
        const auto [x, y, z] = flight.sample(time, sampling.gain);
        flight.put(writer, raw, stamp, {sampling.instance, microseconds(stamp), x, y, z});
      });
    }
  }
  flight.write();
  return out;
}

std::string ulog_log(Craft craft, const std::vector<Sampling>& samplings) {
  constexpr std::size_t fifo_samples = 16;
  constexpr std::pair<std::string_view, std::string_view> formats[] = {
      {"vehicle_status", "uint8_t arming_state;uint8_t nav_state;"},
      {"vehicle_land_detected", "bool landed;"},
      {"vehicle_local_position", "float z;"},
      {"vehicle_thrust_setpoint", "float[3] xyz;"},
      {"esc_status", "esc_report[1] esc;"},
      {"sensor_combined", "float[3] gyro_rad;uint32_t gyro_integral_dt;"},
      {"vehicle_angular_velocity", "uint64_t timestamp_sample;float[3] xyz;"},
      {"sensor_gyro_fifo",
       "uint64_t timestamp_sample;float dt;float scale;uint8_t samples;int16_t[32] x;int16_t[32] y;"
       "int16_t[32] z;"}};
  craft.parameters.insert({{"MAV_TYPE", 2}, {"IMU_INTEG_RATE", 200}, {"IMU_GYRO_CUTOFF", 40}});
  Recording flight(std::move(craft));
  std::string out;
  log::UlogWriter writer(out, microseconds(start_s));
  check(writer.define("esc_report", "int32_t esc_rpm;"));
  for (const auto& [name, fields] : formats)
    check(writer.define(name, std::string("uint64_t timestamp;").append(fields)));
  check(writer.information("sys_name", "PX4"));
  for (const auto& [name, value] : flight.craft().parameters)
    check(writer.parameter(name, static_cast<float>(value)));
  std::map<std::string_view, log::UlogWriter::Topic> topics;
  for (const auto& [name, fields] : formats) topics[name] = writer.subscribe(name).value();
  const auto put = [&](std::string_view topic, double time, Values values) {
    flight.put(writer, topics.at(topic), time, std::move(values));
  };

  flight.for_each_record({"", 1 / tick_s}, 1, [&](double time, double) {
    put("vehicle_status", time, {2, 2});
    put("vehicle_land_detected", time, {flight.is_flying(time) ? 0 : 1});
    put("vehicle_local_position", time, {-flight.height(time)});
    put("vehicle_thrust_setpoint", time, {0, 0, -flight.throttle(time)});
    put("esc_status", time, {60 * flight.craft().esc_hz * flight.speed_share(time)});
  });
  for (const Sampling& sampling : samplings) {
    const double period_us =
        1e6 / (sampling.claimed_hz > 0 ? sampling.claimed_hz : sampling.rate_hz);
    const bool is_fifo = sampling.message == "sensor_gyro_fifo";
    flight.for_each_record(sampling, is_fifo ? fifo_samples : 1, [&](double time, double stamp) {
      const auto [x, y, z] = flight.sample(time, sampling.gain);
      Values values = {microseconds(stamp), x, y, z};
      if (sampling.message == "sensor_combined") values = {x, y, z, period_us};
      if (is_fifo) {
        values = {microseconds(stamp), period_us, 1 / counts_per_rad_s, fifo_samples};
        flight.append_arrays(values, time - (fifo_samples - 1) / sampling.rate_hz, sampling,
                             fifo_samples);
      }
      put(sampling.message, stamp, std::move(values));
    });
  }
  flight.write();
  return out;
}

log::Reader reader_of(const std::string& bytes) {
  return log::Reader::from_bytes(
             {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()})
      .value();
}

SpectrumData data_of(const std::string& bytes) {
  const log::Reader reader = reader_of(bytes);
  return SpectrumData::read(reader, analyze({reader, "log"}).value()).value();
}

SpectrumReport spectra_of(const std::string& bytes, const SpectrumScope& scope) {
  return data_of(bytes).analyze(scope).value();
}

std::vector<SpectrumPeak> gyro_x(const std::vector<SpectrumPeak>& peaks) {
  std::vector<SpectrumPeak> found = peaks;
  std::erase_if(found, [](const SpectrumPeak& each) {
    return each.sensor != InertialSensor::gyro || each.axis != 0;
  });
  return found;
}

std::map<std::string, double> proposed(const SpectrumReport& report) {
  std::map<std::string, double> values;
  for (const NotchProposal& notch : report.notches) {
    for (const NotchSetting& each : notch.settings) values.emplace(each.name, each.value);
  }
  return values;
}

}  // namespace mavloom::analysis::vibrating
