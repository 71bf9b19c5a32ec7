#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::reports {

/// The values of a question by name, as a URL's query gives them: {{"session", "0"}}.
using QueryValues = std::map<std::string, std::string, std::less<>>;

/// One analysed log, held in memory to answer the flight page's questions with JSON. It opens no
/// file or socket, so any transport can carry the answers; `web::flight_routes` is one.
///
///     auto data = reports::FlightData::read({*reader, "flight.bin"});
///     auto json = data->answer("records", {{"session", "0"}, {"from", "12"}, {"count", "5"}});
///
/// These are the questions, with their values and answers:
///
///     flight                                  the report, and each session's track
///     streams  session                        each type, sender and instance, with its fields
///     field    session stream name WINDOW     a field, as `write_curve` gives it
///     signal   flight id WINDOW               the same of a signal
///     ticks    session WINDOW [streams]       how many records fall in each bucket
///     records  session from count [streams] [skip]    records in time order
///     entry    offset                         the record, header or damage at that byte
///
/// WINDOW stands for `from`, `to` and `buckets`. docs/viewer.md has the details.
/// Nothing is left out of the answers, not even the location.
///
/// It takes several times the log's size in memory, and keeps a copy of the `Reader`. Only one
/// thread at a time may use it or another copy of that reader.
class FlightData {
 public:
  /// Analyses the log and reads all its records. It starts no thread without `options.use_threads`.
  static Result<FlightData> read(const analysis::Input& log, const analysis::Options& options = {});

  FlightData(FlightData&&) noexcept;
  FlightData& operator=(FlightData&&) noexcept;
  ~FlightData();

  /// A log in which no vehicle speaks is given bare sessions, so that it can still be browsed.
  const analysis::Report& report() const;

  static std::vector<std::string_view> questions();

  /// Fails with `invalid_argument` for a value that is missing or wrong, `not_found` for an unknown
  /// question, or `out_of_memory`. Once the log has changed, it fails as `log::Reader::check` does.
  Result<std::string> answer(std::string_view question, const QueryValues& values = {});

 private:
  class Answers;
  explicit FlightData(std::unique_ptr<Answers> answers);

  std::unique_ptr<Answers> answers_;
};

}  // namespace mavloom::reports
