#include "report/answers/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mavloom/log/sessions.hpp"

namespace mavloom::reports {
namespace {

// This is FNV-1a, which unlike `std::hash` is the same on every platform.
struct TextHash {
  static constexpr std::uint64_t offset_basis = 0xcbf29ce484222325;
  static constexpr std::uint64_t prime = 0x100000001b3;

  void add(std::string_view text) {
    for (const char byte : text) value = (value ^ static_cast<std::uint8_t>(byte)) * prime;
  }

  std::uint64_t value = offset_basis;
};

}  // namespace

Result<std::unique_ptr<AnswerContext>> AnswerContext::read(std::vector<analysis::Input> logs,
                                                           const analysis::Options& options) {
  auto combined = analysis::analyze_together(logs, options);
  if (!combined) return fail(combined.error());
  auto context = std::make_unique<AnswerContext>();
  context->logs_ = std::move(logs);
  const std::vector<log::CompactTable> held = std::move(combined->held_tables);
  context->combined_ = std::move(*combined);
  for (std::size_t file = 0; file < context->logs_.size(); ++file) {
    const analysis::Input& input = context->logs_[file];
    auto tables = context->add_bare_sessions(file).and_then(
        [&] { return log::read_compact_tables(input.reader, {}, {}, held); });
    if (!tables) return fail(tables.error().within(input.name));
    context->tables_.push_back(std::move(*tables));
  }
  context->make_token();
  return context;
}

void AnswerContext::make_token() {
  TextHash hash;
  write_json(report(), [&](std::string_view piece) {
    hash.add(piece);
    report_json_bytes_ += piece.size();
  });
  for (const std::vector<log::CompactTable>& of_file : tables_) {
    for (const log::CompactTable& table : of_file) {
      hash.add(table.type->name);
      for (const log::RecordField& field : table.type->fields) hash.add(field.name);
    }
  }
  token_ = fmt::format("{}-{:016x}", log_id(), hash.value);
}

// A log in which the analyser finds no vehicle can be browsed all the same.
Result<> AnswerContext::add_bare_sessions(std::size_t file) {
  std::vector<analysis::SessionReport>& sessions = combined_.report.sessions;
  const auto covers_file = [&](const analysis::SessionReport& each) {
    return each.file == file || each.joined_file == file;
  };
  if (std::ranges::any_of(sessions, covers_file)) return {};
  const auto boots = log::read_sessions(logs_[file].reader);
  if (!boots) return fail(boots.error());
  for (const log::BootSession& boot : *boots) {
    sessions.push_back({.file = file,
                        .clock = boot.clock,
                        .span = {boot.begin_s, boot.end_s},
                        .first_offset = boot.range.offset,
                        .end_offset = boot.range.end(),
                        .logged = boot});
  }
  combined_.joined_boots.resize(sessions.size());
  return {};
}

std::string AnswerContext::log_id() const {
  constexpr std::size_t hash_digits = 16;
  std::string id;
  for (const analysis::ReportFile& file : report().files)
    id.append(id.empty() ? "" : ",").append(file.sha256, 0, hash_digits);
  return id;
}

std::vector<SessionPart> AnswerContext::parts(std::size_t session) const {
  const analysis::SessionReport& own = report().sessions[session];
  std::vector<SessionPart> all{{own.file, &own.logged, tables(own.file)}};
  if (const auto& joined = combined_.joined_boots[session])
    all.push_back({*own.joined_file, &*joined, tables(*own.joined_file)});
  return all;
}

std::span<const Stream> AnswerContext::streams(std::size_t session) {
  if (!streams_by_session_.contains(session))
    streams_by_session_.emplace(session, streams_of(parts(session), report()));
  return streams_by_session_.at(session);
}

analysis::Points AnswerContext::points(const analysis::Flight& flight,
                                       const analysis::Signal& signal) {
  if (signal.points_left_out == 0) return signal.points;
  if (&flight != computed_flight_) {
    computed_flight_ = nullptr;
    computed_signals_.clear();
    computed_signals_ = report().signals_with_points(&flight - report().flights.data());
    computed_flight_ = &flight;
  }
  return computed_signals_[&signal - flight.signal_list.data()].points;
}

std::span<const Stream> AnswerContext::streams(Query& query) {
  const std::size_t session = query.index("session", report().sessions.size());
  return query.error() ? std::span<const Stream>() : streams(session);
}

}  // namespace mavloom::reports
