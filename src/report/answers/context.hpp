#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <typeindex>
#include <vector>

#include "mavloom/analysis/several_logs.hpp"
#include "mavloom/log/compact_table.hpp"
#include "report/query.hpp"
#include "report/streams.hpp"

namespace mavloom::reports {

/// All that the answers are made from. What it gives stays where it is for as long as it lives.
class AnswerContext {
 public:
  static Result<std::unique_ptr<AnswerContext>> read(std::vector<analysis::Input> logs,
                                                     const analysis::Options& options);

  /// In the order of `Report::files`.
  std::span<const analysis::Input> logs() const { return logs_; }
  const analysis::Report& report() const { return combined_.report; }
  /// The start of each log's hash, by which a question names the logs that it is meant for.
  std::string log_id() const;
  /// The same, and then a hash of the report and of the types, which thresholds and dialects
  /// change.
  const std::string& token() const { return token_; }
  /// The length of the report as JSON.
  std::size_t report_json_bytes() const { return report_json_bytes_; }
  /// Every record of one file, with every field.
  std::span<const log::CompactTable> tables(std::size_t file) const { return tables_[file]; }

  /// The session's part of its `file`, and then that of its `joined_file` if it has one.
  std::vector<SessionPart> parts(std::size_t session) const;
  /// The streams of all the session's parts. They are made when they are first asked for.
  std::span<const Stream> streams(std::size_t session);
  /// The streams of the query's "session", or none if the query has an error.
  std::span<const Stream> streams(Query& query);

  /// The points of one of a flight's signals. If the report left them out, they are computed, and
  /// kept until those of another flight are.
  analysis::Points points(const analysis::Flight& flight, const analysis::Signal& signal);

  /// The one `State` of this context, in which a group of questions keeps what it has computed.
  template <class State>
  State& kept() {
    std::shared_ptr<void>& state = kept_[typeid(State)];
    if (state == nullptr) state = std::make_shared<State>();
    return *static_cast<State*>(state.get());
  }

 private:
  Result<> add_bare_sessions(std::size_t file);
  void make_token();

  std::vector<analysis::Input> logs_;
  analysis::CombinedReport combined_;
  std::vector<std::vector<log::CompactTable>> tables_;
  std::string token_;
  std::size_t report_json_bytes_ = 0;
  std::map<std::size_t, std::vector<Stream>> streams_by_session_;
  const analysis::Flight* computed_flight_ = nullptr;
  std::vector<analysis::Signal> computed_signals_;
  std::map<std::type_index, std::shared_ptr<void>> kept_;
};

}  // namespace mavloom::reports
