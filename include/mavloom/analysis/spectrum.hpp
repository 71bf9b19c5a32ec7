#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

// Vibration by frequency. docs/spectrum.md gives the method. Times are seconds on the clock of
// their session, and an axis is 0, 1 or 2 for x, y or z.
//
//     const auto report = analysis::analyze({*reader, "flight.bin"});
//     const auto data = analysis::SpectrumData::read(*reader, *report);
//     const auto found = data->analyze();
//     for (const analysis::SpectrumPeak& peak : found->peaks) …

namespace mavloom::analysis {

/// A gyro's values are in rad/s, and an accelerometer's in m/s².
enum class InertialSensor : std::uint8_t { gyro, accel };

/// Whether samples were taken before or after the autopilot's notch and low-pass filters.
enum class FilterStage : std::uint8_t { before, after, unknown };

/// The record that holds the first sample of a segment, which is about a second of samples.
struct SegmentRecord {
  log::ByteRange range;
  double time = 0;
};

/// The mean spectrum of one sensor at one stage.
struct Spectrum {
  InertialSensor sensor = InertialSensor::gyro;
  int instance = 0;  ///< From 0, as the autopilot counts its sensors.
  FilterStage stage = FilterStage::unknown;
  std::string message;  ///< The type of its records: "ISBD", "sensor_gyro_fifo".
  double rate_hz = 0;
  double resolution_hz = 0;
  std::size_t segments = 0;
  double sampled_s = 0;  ///< The time that the segments cover.
  bool has_throttle = false;
  bool has_motor_speed = false;
  /// If not empty: why vibration from above half the rate may appear anywhere in it.
  std::string folding;
  /// For each axis, the one-sided power density, in the unit squared for each Hz, at every multiple
  /// of `resolution_hz` below half the rate.
  std::array<std::vector<float>, 3> density;
};

enum class PeakKind : std::uint8_t {
  motor,        ///< It lies at the motors' measured speed, or is the lowest to follow the throttle.
  harmonic,     ///< It is a multiple of the motors' speed, or of a lower peak.
  resonance,    ///< It stays where it is while the motors change speed.
  oscillation,  ///< It is slow, and the analyser found the controller to oscillate.
  unidentified
};

struct SpectrumPeak {
  std::size_t spectrum = 0;  ///< In `SpectrumReport::spectra`.
  InertialSensor sensor = InertialSensor::gyro;
  int instance = 0;
  FilterStage stage = FilterStage::unknown;
  std::size_t axis = 0;
  double hz = 0;  ///< The centre of its power, which lies from `low_hz` to `high_hz`.
  double low_hz = 0;
  double high_hz = 0;
  double amplitude = 0;      ///< That of a steady sine with the same power.
  double prominence_db = 0;  ///< Above the noise beside it.
  PeakKind kind = PeakKind::unidentified;
  int order = 0;         ///< 1 for a motor, the multiple for a harmonic, and otherwise 0.
  std::string reason;    ///< Why it has that kind, or is doubtful, in a sentence.
  SegmentRecord record;  ///< Where it is strongest.
};

struct NotchSetting {
  std::string name;
  double value = 0;
  std::optional<double> present;  ///< ArduPilot logs no settings of a notch that is off.
};

struct NotchProposal {
  std::string reason;
  std::vector<NotchSetting> settings;
};

/// Which time a report covers. It is the first of the last three that holds any samples, unless a
/// span was chosen.
enum class SpectrumPeriod : std::uint8_t { chosen, flying, armed, logged };

struct SpectrumReport {
  std::size_t session = 0;  ///< In `Report::sessions`.
  SpectrumPeriod period = SpectrumPeriod::logged;
  std::vector<Span> spans;
  /// The best source for each sensor and stage. Gyros come first.
  std::vector<Spectrum> spectra;
  /// Strongest first, by their share of a usual sensor's range: 2,000 deg/s or 16 g.
  std::vector<SpectrumPeak> peaks;
  /// These may have folded down from above half the rate, so their frequency may be false.
  std::vector<SpectrumPeak> doubtful_peaks;
  std::vector<NotchProposal> notches;
  /// If not empty: why the spectra give no notch, or why a further one is not proposed.
  std::string no_notch_reason;
  /// If not empty: why the log cannot show the gyro's vibration, or only doubtfully.
  std::string limitation;
  std::string advice;  ///< If not empty: what to log for a better result.
};

/// What is not given is chosen: the session with the most samples in flight, and all its flights.
struct SpectrumScope {
  std::optional<std::size_t> session;  ///< In `Report::sessions`.
  std::optional<std::size_t> flight;   ///< In `Report::flights`. It implies its session.
  std::optional<Span> span;            ///< It is used whole, in the air or not.
};

/// What a spectrogram's columns are ordered by: seconds, percent, or revolutions a second.
enum class SpectrogramBasis : std::uint8_t { time, throttle, motor_speed };

struct SpectrogramOptions {
  std::size_t spectrum = 0;  ///< In `SpectrumReport::spectra` of the same scope.
  std::size_t axis = 0;
  SpectrogramBasis basis = SpectrogramBasis::time;
  std::optional<double> top_hz;  ///< By default, half the rate.
};

struct Spectrogram {
  static constexpr std::size_t max_columns = 300;
  static constexpr std::size_t max_rows = 256;

  struct Column {
    double from = 0;  ///< In the unit of the basis, as is the next.
    double to = 0;
    std::size_t segments = 0;
    std::optional<double> motor_hz;
    SegmentRecord record;        ///< That of its first segment.
    std::vector<float> density;  ///< As in `Spectrum`, with a value for each row.
  };

  double first_row_hz = 0;  ///< The middle of the lowest row.
  double row_hz = 0;
  std::vector<Column> columns;  ///< In rising order. Where there are no samples, there is none.
};

/// The spectrum of every segment of one log's fast IMU samples. It needs neither the log nor the
/// report once it is made. Copies are cheap, and any thread may use them.
class SpectrumData {
 public:
  /// `reader` is `report.files[file]`. This reads the log once, and keeps about 12 bytes for each
  /// sample of three axes. It fails if the log has changed, or without the memory.
  static Result<SpectrumData> read(const log::Reader& reader, const Report& report,
                                   std::size_t file = 0);
  /// The same for only one session, of which `reader` is the `joined_file` and `boot` its part.
  static Result<SpectrumData> read_joined(const log::Reader& reader, const Report& report,
                                          std::size_t session, const log::BootSession& boot);

  /// A log that supports no spectrum is no failure: the result says why. It fails for a session or
  /// flight that this file does not have, or a span without length.
  Result<SpectrumReport> analyze(const SpectrumScope& scope = {}) const;

  /// It also fails for a spectrum or axis that does not exist, or a `top_hz` that is not positive.
  Result<Spectrogram> spectrogram(const SpectrumScope& scope,
                                  const SpectrogramOptions& options) const;

 private:
  struct Sessions;
  explicit SpectrumData(std::shared_ptr<const Sessions> sessions);

  std::shared_ptr<const Sessions> sessions_;
};

/// The names that the JSON uses: "gyro", "before", "resonance", "flying".
std::string_view name_of(InertialSensor sensor);
std::string_view name_of(FilterStage stage);
std::string_view name_of(PeakKind kind);
std::string_view name_of(SpectrumPeriod period);

struct SpectrumJsonOptions {
  bool with_density = false;  ///< Every spectrum's values, in decibels.
};

/// Each is one line of JSON, without a line feed.
std::string to_json(const SpectrumReport& report, const SpectrumJsonOptions& options = {});
std::string to_json(const Spectrogram& spectrogram);

/// What `mavloom log spectrum` prints.
std::string to_text(const SpectrumReport& report);

}  // namespace mavloom::analysis
