#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <deque>

#include "app/cli/buffered_output.hpp"
#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "app/commands/log/csv.hpp"
#include "app/commands/log/field_printer.hpp"
#include "app/commands/log/log_file.hpp"
#include "app/commands/log/log_text.hpp"
#include "app/commands/log/selection.hpp"
#include "mavloom/log/follower.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

constexpr int follow_interval_ms = 100;

struct LinePlan {
  std::string start;
  FieldPrinter fields;
};

// One log being dumped.
struct DumpedLog {
  DumpedLog(const std::string& file, SelectionOptions& options)
      : path(file), selection(options), warnings(file) {}

  std::string path;
  Selection selection;
  DamageWarnings warnings;
  std::optional<log::Reader> reader;
  std::optional<log::Follower> follower;
  std::vector<std::optional<LinePlan>> plans;  // By the type's index.
};

class LogDump final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("FILE", "", paths_, "Logs of any format, printed one after another").required();
    arguments.choice("--format", {"text", "jsonl", "csv"}, format_, "How to print a record");
    options_.declare(arguments);
    arguments.flag("-f,--follow", follow_, "Go on printing as the logs grow");
    dialect_.declare(arguments);
  }

  Outcome run() override {
    if (const Result<> checked = check_usage(); !checked) return wrong_usage(checked.error());
    const auto dialect = dialect_.load();
    if (!dialect) return failed(dialect.error());
    catch_interrupts();
    is_json_ = format_ == "jsonl";
    is_csv_ = format_ == "csv";
    Outcome outcome = follow_ ? follow(*dialect) : dump_all(*dialect);
    if (!flush()) return failed(written_.error());
    if (is_interrupted() && !follow_) return failed("interrupted, so the dump is incomplete");
    if (!is_interrupted() && outcome.status == ExitStatus::done) options_.warn_of_unmatched();
    return outcome;
  }

 private:
  Result<> check_usage() const {
    if (follow_ && format_ == "csv" && paths_.size() > 1)
      return fail(ErrorCode::unsupported, "a CSV can follow only one log");
    for (const std::string& path : paths_) {
      struct stat status{};
      if (follow_ && ::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) {
        return fail(ErrorCode::unsupported, fmt::format("cannot follow {}: it is a pipe", path));
      }
    }
    return options_.check();
  }

  // A log that cannot be read does not keep the others from being printed.
  Outcome dump_all(const dialect::Dialect& dialect) {
    for (const std::string& path : paths_) {
      auto reader = log::Reader::open(path, dialect);
      if (reader) {
        logs_.emplace_back(path, options_).reader = std::move(*reader);
      } else {
        note_failure(reader.error());
      }
      // Only a CSV needs all logs at once, for its header.
      if (!is_csv_) dump_opened();
      if (!written_ || is_interrupted()) break;
    }
    if (!logs_.empty()) begin_csv(chosen_types());
    if (!is_interrupted()) dump_opened();
    return outcome_;
  }

  void note_failure(const Error& error) {
    if (!outcome_.message.empty()) say(outcome_.message);
    outcome_ = failed(error);
  }

  void dump_opened() {
    for (; !logs_.empty(); logs_.pop_front()) {
      log::Cursor cursor = logs_.front().reader->records();
      const log::Entry* entry = cursor.next_entry();
      while (entry != nullptr && take(logs_.front(), *entry)) entry = cursor.next_entry();
      const Result<> whole = logs_.front().warnings.finish(*logs_.front().reader);
      if (!whole) note_failure(whole.error());
    }
  }

  std::vector<const log::RecordType*> chosen_types() {
    TypeList list;
    for (const DumpedLog& dumped : logs_) {
      Selection selection(options_);
      list.next_log();
      for (const log::Record& record : dumped.reader->records()) {
        if (is_interrupted()) break;
        if (selection.includes(record)) list.add(*record.type);
      }
    }
    return list.types();
  }

  Outcome follow(const dialect::Dialect& dialect) {
    for (const std::string& path : paths_)
      logs_.emplace_back(path, options_).follower.emplace(path, dialect);
    while (!is_interrupted() && flush()) {
      for (DumpedLog& dumped : logs_) {
        const Result<> polled =
            dumped.follower->poll([&](const log::Entry& entry) { return take(dumped, entry); });
        if (!polled) return failed(polled.error());
      }
      if (flush() && !is_interrupted()) ::poll(nullptr, 0, follow_interval_ms);
    }
    return done();
  }

  void begin_csv(const std::vector<const log::RecordType*>& types) {
    csv_.emplace(types, paths_.size() > 1).append_header(out_);
  }

  // False when the dump is to stop.
  bool take(DumpedLog& dumped, const log::Entry& entry) {
    if (entry.kind == log::Entry::Kind::damage) dumped.warnings.add(entry.damage);
    if (entry.kind == log::Entry::Kind::record && dumped.selection.includes(entry.record)) {
      if (is_csv_) {
        append_csv(dumped, entry.record);
      } else if (is_json_) {
        append_json(dumped, entry.record);
      } else {
        append_text(dumped, entry.record);
      }
    }
    return (out_.size() < output_block_size || flush()) && written_ && !is_interrupted();
  }

  bool flush() {
    if (written_) written_ = print(out_);
    out_.clear();
    return written_.has_value();
  }

  // What is the same in every line of a type.
  LinePlan& plan_for(DumpedLog& dumped, const log::RecordType& type) const {
    if (type.index >= dumped.plans.size()) dumped.plans.resize(type.index + 1);
    std::optional<LinePlan>& plan = dumped.plans[type.index];
    if (plan) return *plan;
    plan = {{}, FieldPrinter(type, is_json_ ? ValueStyle::json : ValueStyle::text)};
    if (is_json_) {
      base::JsonWriter json(plan->start);
      json.begin_object().member("type", type.name);
      if (paths_.size() > 1) json.member("file", dumped.path);
      plan->fields.add("}}\n");
    } else if (paths_.size() > 1) {
      plan->start = base::printable(dumped.path) + ": ";
    }
    return *plan;
  }

  // The members of `write_record_place_json`, in a fraction of its time.
  void append_json(DumpedLog& dumped, const log::Record& record) {
    LinePlan& plan = plan_for(dumped, *record.type);
    TextSink sink(out_);
    sink.put(plan.start).put(R"(,"offset":)").put_number(record.offset);
    sink.put(R"(,"length":)").put_number(record.bytes.size());
    sink.put(R"(,"time_us":)").put_number(record.time_us, "null");
    if (record.source) {
      sink.put(R"(,"source":")").put_number(record.source->system);
      sink.put("/").put_number(record.source->component).put("\"");
    } else {
      sink.put(R"(,"source":null)");
    }
    sink.put(R"(,"epoch":)").put_number(record.epoch);
    sink.put(R"(,"boot_us":)").put_number(record.boot_us, "null");
    sink.put(R"(,"utc_us":)").put_number(record.utc_us, "null");
    if (record.is_doubtful) sink.put(R"(,"doubtful":true)");
    plan.fields.print(sink.put(R"(,"fields":{)"), record);
  }

  void append_text(DumpedLog& dumped, const log::Record& record) {
    LinePlan& plan = plan_for(dumped, *record.type);
    TextSink sink(out_);
    sink.put(plan.start)
        .put(fmt::format("{:>9} {} ", record.offset, log_time_text(record.time_us)));
    if (record.source) sink.put(wire::to_text(*record.source)).put(" ");
    plan.fields.print(sink.put(record.type->name), record);
    sink.put(record.is_doubtful ? " (doubtful)\n" : "\n");
  }

  // A growing log cannot be searched for its types beforehand, so its first record sets the
  // columns.
  void append_csv(const DumpedLog& dumped, const log::Record& record) {
    if (!csv_) begin_csv({record.type});
    if (csv_->append_row(out_, record, dumped.path) || !flush()) return;
    written_ = fail(
        ErrorCode::unsupported,
        fmt::format("a CSV can follow only one type, and {} is a second: choose one with --types",
                    record.type->name));
  }

  std::vector<std::string> paths_;
  std::string format_ = "text";
  SelectionOptions options_;
  bool follow_ = false;
  DialectOption dialect_;

  bool is_json_ = false;
  bool is_csv_ = false;
  std::deque<DumpedLog> logs_;
  std::optional<CsvLayout> csv_;
  std::string out_;
  Result<> written_;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Command> make_log_dump() { return std::make_unique<LogDump>(); }

}  // namespace mavloom::app
