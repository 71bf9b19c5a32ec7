#include "mavloom/export/records.hpp"

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "export/csv.hpp"
#include "export/record_lines.hpp"
#include "export/stop_check.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {
namespace {

constexpr std::size_t record_block_bytes = std::size_t{64} << 10U;

}  // namespace

class RecordWriter::State {
 public:
  State(TextSink sink, RecordOptions options)
      : sink_(std::move(sink)), options_(std::move(options)), selector_(options_.selection) {
    begin_log({});
  }

  void plan_columns(const log::Reader& reader) {
    if (options_.format != RecordFormat::csv || csv_) return;
    planned_logs_.push_back(reader);
    selector_.restart(reader);
    StopCheck stop(options_.should_stop);
    const std::optional<Types> types = selected_types(reader, selector_, stop);
    if (!types) is_plan_stopped_ = true;
    if (types) planned_types_.insert(planned_types_.end(), types->begin(), types->end());
  }

  void begin_log(std::string_view name) {
    log_name_ = name;
    selector_.restart();
    if (options_.format == RecordFormat::csv) return;
    lines_.emplace(options_.format == RecordFormat::text ? ValueStyle::text : ValueStyle::json,
                   options_.names_logs ? std::optional(log_name_) : std::nullopt);
  }

  Result<> write_log(const log::Reader& reader, std::string_view name) {
    if (!status_) return status_;
    if (planned_logs_.empty()) plan_columns(reader);
    if (is_plan_stopped_) return stopped_while_writing();
    begin_log(name);
    selector_.restart(reader);
    Result<log::SessionStamper> stamper =
        log::SessionStamper::of(reader, options_.adds_session_times);
    if (!stamper) return fail(stamper.error());
    stamper_ = std::move(*stamper);
    if (options_.format == RecordFormat::csv && !csv_) begin_csv(planned_types_);
    StopCheck stop(options_.should_stop);
    log::Cursor cursor = reader.records();
    while (const log::Entry* entry = cursor.next_entry()) {
      if (stop.stops_at_record()) return stopped_while_writing();
      if (!take(*entry)) return status_;
      if (!selector_.status()) return selector_.status();
    }
    return reader.check();
  }

  Result<> write(const log::Entry& entry) {
    if (status_ && options_.adds_session_times)
      status_ = fail(ErrorCode::unsupported, "a log that is still growing has no session times");
    if (status_ && take(entry) && !selector_.status() && flush()) status_ = selector_.status();
    return status_;
  }

  Result<> flush() {
    if (status_ && !pending_.empty()) status_ = sink_(pending_);
    pending_.clear();
    return status_;
  }

  log::Unmatched unmatched() const { return selector_.unmatched(); }

 private:
  using Types = std::vector<const log::RecordType*>;

  // Returns false once `status_` holds an error.
  bool take(const log::Entry& entry) {
    if (entry.kind == log::Entry::Kind::damage && options_.on_damage)
      options_.on_damage(entry.damage);
    if (entry.kind != log::Entry::Kind::record || !selector_.includes(entry.record)) return true;
    if (lines_) {
      lines_->append(pending_, entry.record, stamper_.stamp(entry.record));
    } else if (!append_row(entry.record)) {
      return false;
    }
    return pending_.size() < record_block_bytes || flush().has_value();
  }

  void begin_csv(const Types& types) {
    csv_.emplace(types, options_.names_logs, options_.adds_session_times).append_header(pending_);
  }

  bool append_row(const log::Record& record) {
    // A growing log cannot be searched for its types beforehand.
    if (!csv_) begin_csv(planned_logs_.empty() ? Types{record.type} : planned_types_);
    if (csv_->append_row(pending_, record, log_name_, stamper_.stamp(record))) return true;
    if (!flush()) return false;
    const std::string& name = record.type->name;
    status_ = fail(ErrorCode::unsupported,
                   planned_logs_.empty()
                       ? fmt::format("a CSV can follow only one type, and {} is a second", name)
                       : fmt::format("the CSV's columns were not planned for this log's {}", name));
    return false;
  }

  TextSink sink_;
  RecordOptions options_;
  log::Selector selector_;
  log::SessionStamper stamper_;
  std::string log_name_;
  std::string pending_;
  Result<> status_;

  std::optional<RecordLines> lines_;  // Empty for a CSV.

  std::vector<log::Reader> planned_logs_;  // They own `planned_types_`.
  Types planned_types_;
  bool is_plan_stopped_ = false;
  std::optional<CsvLayout> csv_;  // Set once the header is written.
};

RecordWriter::RecordWriter(TextSink sink, RecordOptions options)
    : state_(std::make_unique<State>(std::move(sink), std::move(options))) {}
RecordWriter::RecordWriter(RecordWriter&&) noexcept = default;
RecordWriter& RecordWriter::operator=(RecordWriter&&) noexcept = default;
RecordWriter::~RecordWriter() = default;

void RecordWriter::plan_columns(const log::Reader& reader) { state_->plan_columns(reader); }

Result<> RecordWriter::write_log(const log::Reader& reader, std::string_view name) {
  return state_->write_log(reader, name);
}

void RecordWriter::begin_log(std::string_view name) { state_->begin_log(name); }

Result<> RecordWriter::write(const log::Entry& entry) { return state_->write(entry); }

Result<> RecordWriter::flush() { return state_->flush(); }

log::Unmatched RecordWriter::unmatched() const { return state_->unmatched(); }

Result<> write_records(const log::Reader& reader, TextSink sink, RecordOptions options) {
  RecordWriter writer(std::move(sink), std::move(options));
  Result<> written = writer.write_log(reader, reader.source().name());
  return writer.flush().and_then([&] { return written; });
}

}  // namespace mavloom::exports
