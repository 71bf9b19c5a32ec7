#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::reports {

/// The values of a question by name, as a URL's query gives them: {{"session", "0"}}.
using QueryValues = std::map<std::string, std::string, std::less<>>;

class AnswerContext;

/// Analysed logs, held in memory to answer the flight page's questions with JSON. It opens no
/// file or socket, so any transport can carry the answers; `web::flight_routes` is one.
///
///     auto data = reports::FlightData::read({*reader, "flight.bin"});
///     auto json = data->answer("records", {{"session", "0"}, {"from", "12"}, {"count", "5"}});
///
/// These are the questions, with their values and answers:
///
///     flight                                    the report, and each session's track
///     streams   session                         each type, sender and instance, with its fields
///     curve     session [flight] expression WINDOW    as `write_curve` gives it, with its unit
///     field     session stream name WINDOW      the same of one field
///     signal    flight id WINDOW                the same of one signal
///     ticks     session WINDOW [streams]        how many records fall in each bucket
///     rate      session WINDOW [streams]        the same as records a second
///     rates     session                         each stream's usual rate, and its gaps
///     records   session count (from | first) [streams] [skip]    records in time order
///     record_place  session from [streams] [file offset]    how many records come before
///     entry     [file] offset                   the record, header or damage at that byte
///     replay    session [flight] from to points    positions and attitudes
///     spectrum  session [flight] [from to]      spectra, their peaks, and notch settings
///     spectrogram   session [flight] [from to] spectrum axis by [top]    one axis of one of those
///     response  session [flight] [from to]      the step response of each rate loop
///
/// WINDOW stands for `from`, `to` and `buckets`. docs/viewer.md has the details, and
/// docs/expressions.md the expressions.
/// Nothing is left out of the answers, not even the location.
///
/// Any question may name the logs that it is meant for, as `log`: the first 16 digits of each
/// `ReportFile::sha256`, with commas between them. The "token" of the `flight` answer does the
/// same, and also tells one log apart when it is read with other thresholds or another dialect.
///
/// It takes several times the logs' size in memory, and keeps a copy of each `Reader`. Only one
/// thread at a time may use it or another copy of those readers.
class FlightData {
 public:
  /// Analyses the log and reads all its records. It starts no thread without `options.use_threads`.
  static Result<FlightData> read(const analysis::Input& log, const analysis::Options& options = {});

  /// The same for several logs, which become one report as in `analysis::analyze_together`. A log
  /// that is given twice is held once.
  static Result<FlightData> read(std::span<const analysis::Input> logs,
                                 const analysis::Options& options = {});

  FlightData(FlightData&&) noexcept;
  FlightData& operator=(FlightData&&) noexcept;
  ~FlightData();

  /// A log in which no vehicle speaks is given bare sessions, so that it can still be browsed.
  const analysis::Report& report() const;

  /// The logs in the order of the report's files, as `html_report` takes them.
  std::span<const analysis::Input> logs() const;

  /// Fails as `log::Reader::check` does, if any of the logs has changed.
  [[nodiscard]] Result<> check() const;

  static std::vector<std::string_view> questions();

  /// Fails with `invalid_argument` for a value that is missing or wrong, `not_found` for an unknown
  /// question, `refused` if `log` names other logs, or `out_of_memory`. Once a log has changed, it
  /// fails as `check` does.
  Result<std::string> answer(std::string_view question, const QueryValues& values = {});

 private:
  explicit FlightData(std::unique_ptr<AnswerContext> context);

  std::unique_ptr<AnswerContext> context_;
};

}  // namespace mavloom::reports
