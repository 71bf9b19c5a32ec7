#include "mavloom/export/records.hpp"

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "export/csv.hpp"
#include "export/lines/block_writer.hpp"
#include "export/lines/line_batch.hpp"
#include "export/lines/line_pass.hpp"
#include "export/stop_check.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {

class RecordWriter::State {
 public:
  State(TextSink sink, RecordOptions options)
      : output_(
            [this, sink = std::move(sink)](std::string_view text) { return status_ = sink(text); }),
        options_(std::move(options)),
        selector_(options_.selection) {
    begin_log({});
  }

  void plan_columns(const log::Reader& reader) {
    if (options_.format != RecordFormat::csv || csv_) return;
    planned_logs_.push_back(reader);
    selector_.restart(reader);
    const std::optional<Types> types =
        selected_types(reader, selector_, options_.should_stop, options_.batching);
    if (!types) is_plan_stopped_ = true;
    if (types) planned_types_.insert(planned_types_.end(), types->begin(), types->end());
  }

  void begin_log(std::string_view name) {
    log_name_ = name;
    selector_.restart();
    plans_.emplace([this](const log::RecordType& type) { return plan_for(type); });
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
    if (options_.format == RecordFormat::csv && !csv_) begin_csv(planned_types_);
    const auto sink = [&](std::size_t /*output*/, std::string_view text) {
      return put(text, options_.should_stop);
    };
    Result<> written = write_lines(reader, {selector_, *stamper, *plans_, sink, options_.on_damage,
                                            options_.should_stop, options_.batching});
    if (!written && lacks_columns_) end_with(written.error());
    return status_.and_then([&] { return written; });
  }

  Result<> write(const log::Entry& entry) {
    if (status_ && options_.adds_session_times)
      status_ = fail(ErrorCode::unsupported, "a log that is still growing has no session times");
    if (!status_) return status_;
    if (entry.kind == log::Entry::Kind::damage && options_.on_damage)
      options_.on_damage(entry.damage);
    if (entry.kind == log::Entry::Kind::record && selector_.includes(entry.record))
      write_record(entry.record);
    if (!selector_.status()) end_with(selector_.status().error());
    return status_;
  }

  Result<> flush() { return status_ ? output_.flush() : status_; }

  log::Unmatched unmatched() const { return selector_.unmatched(); }

 private:
  using Types = std::vector<const log::RecordType*>;

  Result<> put(std::string_view text, const ShouldStop& should_stop = {}) {
    return status_ ? output_.write(text, should_stop) : status_;
  }

  // The text so far is still written, and then every call fails.
  void end_with(const Error& error) {
    if (flush()) status_ = fail(error);
  }

  void write_record(const log::Record& record) {
    // A growing log cannot be searched for its types beforehand.
    if (options_.format == RecordFormat::csv && !csv_)
      begin_csv(planned_logs_.empty() ? Types{record.type} : planned_types_);
    const Result<LinePlan>& plan = plans_->of(*record.type);
    if (!plan) return end_with(plan.error());
    single_line_.clear();
    single_line_.add(record, std::nullopt, *plan->printer, 0);
    single_line_.print(printed_line_);
    put(printed_line_.text.view());
  }

  void begin_csv(const Types& types) {
    put(csv_.emplace(types, options_.names_logs, options_.adds_session_times).header());
  }

  Result<LinePlan> plan_for(const log::RecordType& type) {
    std::optional<std::string_view> name;
    if (options_.names_logs) name = log_name_;
    if (options_.format == RecordFormat::text) return LinePlan{LinePrinter::text(type, name)};
    if (options_.format == RecordFormat::json_lines) return LinePlan{LinePrinter::json(type, name)};
    if (LinePlan plan{csv_->printer_for(type, log_name_)}; plan.printer) return plan;
    lacks_columns_ = true;
    return fail(
        ErrorCode::unsupported,
        planned_logs_.empty()
            ? fmt::format("a CSV can follow only one type, and {} is a second", type.name)
            : fmt::format("the CSV's columns were not planned for this log's {}", type.name));
  }

  BlockWriter output_;
  RecordOptions options_;
  log::Selector selector_;
  std::string log_name_;
  std::optional<LinePlans> plans_;  // For the log that is being written.
  LineBatch single_line_;
  PrintedLines printed_line_;
  Result<> status_;  // An error here, such as the sink's, fails every later call.

  std::vector<log::Reader> planned_logs_;  // They own `planned_types_`.
  Types planned_types_;
  bool is_plan_stopped_ = false;
  bool lacks_columns_ = false;    // A record had no columns, which ends the whole output.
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
