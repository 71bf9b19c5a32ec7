#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/export/batching.hpp"
#include "mavloom/export/callbacks.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/selection.hpp"

namespace mavloom::exports {

/// Each has one line a record. Text from the log stays text in a terminal, in JSON and in a
/// spreadsheet.
enum class RecordFormat : std::uint8_t {
  text,        ///< `OFFSET TIME [SOURCE] TYPE field=value …`, for a person.
  json_lines,  ///< An object with the record's type, place, times and `fields`.
  csv,         ///< One table. With several types, each has columns of its own, such as "ATT.Roll".
};

struct RecordOptions {
  RecordFormat format = RecordFormat::text;
  log::Selection selection{};
  /// Puts the log's name in every line, for output that holds several logs.
  bool names_logs = false;
  ShouldStop should_stop{};  ///< Only calls that read a whole log ask it.
  DamageHandler on_damage{};
  /// Adds `session`, an index into `log::read_sessions`, and `session_time_s`, the time that the
  /// analyser and the viewer give the record. It costs one more pass, and needs the whole log.
  bool adds_session_times = false;
  Batching batching{};  ///< Only calls that read a whole log use it.
};

/// Writes the selected records of one log, in file order.
///
///     std::string csv;
///     const auto written = exports::write_records(
///         reader, [&](std::string_view text) -> Result<> { csv += text; return {}; },
///         {.format = exports::RecordFormat::csv, .selection = {.types = {"ATT"}}});
///
/// It reads the log once, or twice for a CSV, and holds only its batches of text. It fails if
/// the sink does, if it is stopped, if the log changes, or as `Selector::status` does: the output
/// is then incomplete.
[[nodiscard]] Result<> write_records(const log::Reader& reader, TextSink sink,
                                     RecordOptions options = {});

/// The same for several logs in one output, or for a log that is still growing. Call `flush` at the
/// end: text that is still held when the writer is destroyed is lost. Once the sink has failed,
/// every later call fails with its error.
class RecordWriter {
 public:
  explicit RecordWriter(TextSink sink, RecordOptions options = {});
  RecordWriter(RecordWriter&&) noexcept;
  RecordWriter& operator=(RecordWriter&&) noexcept;
  ~RecordWriter();

  /// A CSV names its columns in its first line. So call this for each log before writing any: it
  /// reads the log to find the selected types, and keeps it alive. Other formats ignore it.
  void plan_columns(const log::Reader& reader);

  /// Writes a whole log, and fails as `write_records` does. A CSV without a plan takes its columns
  /// from this log.
  [[nodiscard]] Result<> write_log(const log::Reader& reader, std::string_view name = {});

  /// Begins a log whose entries come one by one, as from a `log::Follower`.
  void begin_log(std::string_view name);

  /// Takes the next entry of that log, whose reader or follower must live until the writing ends. A
  /// CSV without a plan takes its columns from the first selected record. A record that has no
  /// columns fails this and every later call with `ErrorCode::unsupported`. So do session times,
  /// which need the whole log. An error of `Selector::status` lasts in the same way.
  [[nodiscard]] Result<> write(const log::Entry& entry);

  /// Hands all text so far to the sink.
  [[nodiscard]] Result<> flush();

  /// What of the selection has matched nothing in any log so far.
  log::Unmatched unmatched() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace mavloom::exports
