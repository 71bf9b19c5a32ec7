#include "mavloom/analysis/spectrum.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <utility>

#include "report/answers/questions.hpp"

namespace mavloom::reports {
namespace {

// The key is a file, and the session if that file is only joined to it.
using SpectraByFile =
    std::map<std::pair<std::size_t, std::optional<std::size_t>>, analysis::SpectrumData>;

analysis::SpectrumScope spectrum_scope(const AnswerContext& context, Query& query) {
  analysis::SpectrumScope scope{.session =
                                    query.index("session", context.report().sessions.size())};
  if (query.has("flight")) scope.flight = query.index("flight", context.report().flights.size());
  if (query.has("from") || query.has("to"))
    scope.span = {query.seconds("from"), query.seconds("to")};
  return scope;
}

// Of two joined logs, the on-board one has the faster samples.
SessionPart sampled_part(const AnswerContext& context, std::size_t session) {
  const std::vector<SessionPart> parts = context.parts(session);
  const bool is_received = log::is_telemetry(context.logs()[parts.front().file].reader.format());
  return is_received ? parts.back() : parts.front();
}

Result<analysis::SpectrumData> spectra_of(AnswerContext& context, std::size_t session) {
  const SessionPart part = sampled_part(context, session);
  const bool is_joined = part.file != context.report().sessions[session].file;
  const std::pair key(part.file, is_joined ? std::optional(session) : std::nullopt);
  auto& kept = context.kept<SpectraByFile>();
  if (kept.contains(key)) return kept.at(key);
  const log::Reader& reader = context.logs()[part.file].reader;
  auto data =
      is_joined ? analysis::SpectrumData::read_joined(reader, context.report(), session, *part.boot)
                : analysis::SpectrumData::read(reader, context.report(), part.file);
  if (data) kept.emplace(key, *data);
  return data;
}

Result<> answer_spectrum(AnswerContext& context, Query& query, std::string& out) {
  const analysis::SpectrumScope scope = spectrum_scope(context, query);
  if (query.error()) return fail(*query.error());
  return spectra_of(context, *scope.session)
      .and_then([&](const analysis::SpectrumData& data) { return data.analyze(scope); })
      .map([&](const analysis::SpectrumReport& report) {
        out +=
            fmt::format(R"({{"file":{},"report":{}}})", sampled_part(context, *scope.session).file,
                        analysis::to_json(report, {.with_density = true}));
      });
}

analysis::SpectrogramBasis spectrogram_basis(Query& query) {
  const std::string_view name = query.text("by");
  if (name == "throttle") return analysis::SpectrogramBasis::throttle;
  if (name == "motor_speed") return analysis::SpectrogramBasis::motor_speed;
  if (name != "time") query.reject("by must be time, throttle or motor_speed");
  return analysis::SpectrogramBasis::time;
}

Result<> answer_spectrogram(AnswerContext& context, Query& query, std::string& out) {
  constexpr std::size_t axes = 3;
  constexpr std::size_t max_spectra = 10'000;
  constexpr double max_top_hz = 1e6;
  const analysis::SpectrumScope scope = spectrum_scope(context, query);
  analysis::SpectrogramOptions options{query.index("spectrum", max_spectra),
                                       query.index("axis", axes), spectrogram_basis(query)};
  if (query.has("top")) options.top_hz = query.number("top", 1, max_top_hz);
  if (query.error()) return fail(*query.error());
  return spectra_of(context, *scope.session)
      .and_then(
          [&](const analysis::SpectrumData& data) { return data.spectrogram(scope, options); })
      .map([&](const analysis::Spectrogram& picture) { out += analysis::to_json(picture); });
}

}  // namespace

std::vector<Question> spectrum_questions() {
  return {{"spectrum", answer_spectrum}, {"spectrogram", answer_spectrogram}};
}

}  // namespace mavloom::reports
