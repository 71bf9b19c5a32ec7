#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/input/imu/sources.hpp"
#include "analysis/response/bare_report.hpp"
#include "analysis/spectrum/folding.hpp"
#include "analysis/spectrum/session_spectra.hpp"
#include "analysis/spectrum/spectrogram.hpp"
#include "mavloom/analysis/spectrum.hpp"

namespace mavloom::analysis {

struct SpectrumData::Sessions {
  struct Choice {
    const spectrum::SessionSpectra* session = nullptr;
    spectrum::Coverage coverage;
  };

  // Sound samples come before doubtful ones, time in flight before other time, and then more time.
  static auto rank(const spectrum::Coverage& coverage) {
    double sampled_s = 0;
    bool is_sound = false;
    for (const spectrum::Selection& each : coverage.selections) {
      sampled_s = std::max(sampled_s, each.sampled_s());
      is_sound = is_sound || spectrum::folding_of(each).empty();
    }
    const bool has_any = !coverage.selections.empty();
    return std::tuple(has_any && coverage.period == SpectrumPeriod::flying, is_sound, sampled_s,
                      total_length(coverage.spans));
  }

  Result<Choice> choose(const SpectrumScope& scope) const {
    if (scope.span && !(scope.span->length() > 0))
      return fail(ErrorCode::invalid_argument, "the span must end after it begins");
    Choice best;
    for (const auto& [index, session] : by_index) {
      if (scope.session.value_or(index) != index) continue;
      if (scope.flight && !session.has_flight(*scope.flight)) continue;
      spectrum::Coverage coverage = session.cover(scope);
      if (best.session == nullptr || rank(coverage) > rank(best.coverage))
        best = {&session, std::move(coverage)};
    }
    if (best.session == nullptr && (scope.flight || scope.session)) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("the log has no such {}", scope.flight ? "flight" : "session"));
    }
    return best;
  }

  std::map<std::size_t, spectrum::SessionSpectra> by_index;
};

SpectrumData::SpectrumData(std::shared_ptr<const Sessions> sessions)
    : sessions_(std::move(sessions)) {}

Result<SpectrumData> SpectrumData::read(const log::Reader& reader, const Report& report,
                                        std::size_t file) {
  if (file >= report.files.size() || report.files[file].size != reader.size())
    return fail(ErrorCode::invalid_argument, "the report is not of this log");
  const auto tables = log::read_compact_tables(reader, imu::table_query());
  if (!tables) return fail(tables.error());
  // A log that was cut down to its samples shows neither a vehicle nor a flight.
  Report bare;
  if (report.sessions.empty()) {
    if (const Result<> added = response::add_bare_flights(reader, bare); !added)
      return fail(added.error());
    bare.flights.clear();
  }
  const Report& known = report.sessions.empty() ? bare : report;
  auto sessions = std::make_shared<Sessions>();
  for (std::size_t index = 0; index < known.sessions.size(); ++index) {
    const SessionReport& session = known.sessions[index];
    if (session.file != file) continue;
    sessions->by_index.try_emplace(index,
                                   imu::SessionTables(*tables, file, session.logged, session),
                                   known, index, log::is_telemetry(reader.format()));
  }
  return SpectrumData(std::move(sessions));
}

Result<SpectrumData> SpectrumData::read_joined(const log::Reader& reader, const Report& report,
                                               std::size_t session, const log::BootSession& boot) {
  if (session >= report.sessions.size() || !report.sessions[session].joined_file)
    return fail(ErrorCode::invalid_argument, "the report has no such joined session");
  const auto tables = log::read_compact_tables(reader, imu::table_query());
  if (!tables) return fail(tables.error());
  const SessionReport& joined = report.sessions[session];
  auto sessions = std::make_shared<Sessions>();
  sessions->by_index.try_emplace(session,
                                 imu::SessionTables(*tables, *joined.joined_file, boot, joined),
                                 report, session, log::is_telemetry(reader.format()));
  return SpectrumData(std::move(sessions));
}

Result<SpectrumReport> SpectrumData::analyze(const SpectrumScope& scope) const {
  return sessions_->choose(scope).map([](const Sessions::Choice& choice) {
    if (choice.session != nullptr) return choice.session->analyze(choice.coverage);
    return SpectrumReport{.limitation = "The log holds no records of a vehicle.",
                          .advice = imu::logging_advice({}, false)};
  });
}

Result<Spectrogram> SpectrumData::spectrogram(const SpectrumScope& scope,
                                              const SpectrogramOptions& options) const {
  const auto choice = sessions_->choose(scope);
  if (!choice) return fail(choice.error());
  const std::vector<spectrum::Selection>& selections = choice->coverage.selections;
  if (options.spectrum >= selections.size() || options.axis >= std::tuple_size_v<imu::Sample>)
    return fail(ErrorCode::invalid_argument, "there is no such spectrum or axis");
  if (!(options.top_hz.value_or(1) > 0))
    return fail(ErrorCode::invalid_argument, "the top frequency must be above 0");
  return spectrum::make_spectrogram(selections[options.spectrum], options);
}

}  // namespace mavloom::analysis
