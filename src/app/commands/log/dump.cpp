#include <fmt/core.h>

#include <deque>
#include <filesystem>
#include <utility>

#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"
#include "app/commands/log/selection_options.hpp"
#include "mavloom/export/records.hpp"
#include "mavloom/log/follower.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/os/signals.hpp"
#include "mavloom/os/terminal.hpp"

namespace mavloom::app {
namespace {

constexpr Duration follow_interval = std::chrono::milliseconds(100);

// A larger pipe speeds up a long dump. It would only waste work for a pager or `head`, so the pipe
// is enlarged once its reader has taken this much.
constexpr std::uint64_t bulk_output_bytes = std::uint64_t{16} << 20U;

struct OpenedLog {
  std::string path;
  log::Reader reader;
};

struct FollowedLog {
  log::Follower follower;
  exports::RecordWriter writer;
};

class LogDump final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("FILE", "", paths_, "Logs of any format, printed one after another").required();
    arguments.choice("--format", {"text", "jsonl", "csv"}, format_, "How to print a record");
    arguments.flag("--session-time", session_time_,
                   "Add each record's session and its time in it, as analyze gives them");
    options_.declare(arguments);
    arguments.flag("-f,--follow", follow_, "Go on printing as the logs grow");
    dialect_.declare(arguments);
  }

  Outcome run() override {
    if (const Result<> checked = check_usage(); !checked) return wrong_usage(checked.error());
    const auto dialect = dialect_.load();
    if (!dialect) return failed(dialect.error());
    if (!follow_) paths_ = log::expand_archives(paths_, dialect->table());
    os::catch_stop_requests();
    return follow_ ? follow(*dialect) : dump_all(*dialect);
  }

 private:
  Result<> check_usage() const {
    if (follow_ && session_time_)
      return fail(ErrorCode::unsupported, "--session-time needs the whole log: leave out --follow");
    if (follow_ && format_ == "csv" && paths_.size() > 1)
      return fail(ErrorCode::unsupported, "a CSV can follow only one log");
    for (const std::string& path : paths_) {
      if (std::error_code ignored;
          follow_ && (path == "-" || std::filesystem::is_fifo(path, ignored))) {
        return fail(ErrorCode::unsupported, fmt::format("cannot follow {}: it is a pipe", path));
      }
    }
    return options_.check();
  }

  exports::RecordWriter make_writer(exports::DamageHandler on_damage) {
    using exports::RecordFormat;
    const RecordFormat format = format_ == "csv"     ? RecordFormat::csv
                                : format_ == "jsonl" ? RecordFormat::json_lines
                                                     : RecordFormat::text;
    return exports::RecordWriter([this](std::string_view text) { return print_block(text); },
                                 {.format = format,
                                  .selection = options_.selection(),
                                  .names_logs = paths_.size() > 1,
                                  .should_stop = os::is_stop_requested,
                                  .on_damage = std::move(on_damage),
                                  .adds_session_times = session_time_});
  }

  Result<> print_block(std::string_view text) {
    const std::uint64_t before = std::exchange(printed_bytes_, printed_bytes_ + text.size());
    if (before < bulk_output_bytes && printed_bytes_ >= bulk_output_bytes)
      os::enlarge_output_pipe();
    return printed_ = print(text);
  }

  // A log that cannot be read does not keep the others from being printed.
  Outcome dump_all(const dialect::Dialect& dialect) {
    exports::RecordWriter writer =
        make_writer([this](const log::Damage& damage) { warnings_->add(damage); });
    std::deque<OpenedLog> opened;
    for (const std::string& path : paths_) {
      if (const auto reader = open_and_tell_packing(path, dialect)) {
        opened.push_back({path, *reader});
      } else {
        note_failure(reader.error());
      }
      // Only a CSV needs all logs open at once, for its header.
      if (format_ != "csv") dump_opened(writer, opened);
      if (!printed_ || os::is_stop_requested()) break;
    }
    for (const OpenedLog& each : opened) writer.plan_columns(each.reader);
    dump_opened(writer, opened);

    if (const Result<> flushed = writer.flush(); !flushed) return failed(flushed.error());
    if (os::is_stop_requested()) return failed("interrupted, so the dump is incomplete");
    if (outcome_.status == ExitStatus::done) warn_of_unmatched(writer.unmatched());
    return outcome_;
  }

  void dump_opened(exports::RecordWriter& writer, std::deque<OpenedLog>& opened) {
    for (; !opened.empty() && printed_ && !os::is_stop_requested(); opened.pop_front()) {
      const auto& [path, reader] = opened.front();
      warnings_.emplace(path);
      const Result<> written = writer.write_log(reader, path);
      const bool was_cut_short = !printed_ || os::is_stop_requested();
      if (written || was_cut_short) {
        warnings_->finish(reader);
      } else {
        note_failure(written.error());
      }
    }
  }

  void note_failure(const Error& error) {
    if (!outcome_.message.empty()) say(outcome_.message);
    outcome_ = failed(error);
  }

  Outcome follow(const dialect::Dialect& dialect) {
    std::vector<FollowedLog> logs;
    for (const std::string& path : paths_) {
      auto warn_of = [warnings = DamageWarnings(path)](const log::Damage& damage) mutable {
        warnings.add(damage);
      };
      logs.push_back({log::Follower(path, dialect), make_writer(std::move(warn_of))});
      logs.back().writer.begin_log(path);
    }
    while (!os::is_stop_requested()) {
      for (FollowedLog& each : logs) {
        if (const Result<> polled = print_new_records(each); !polled) return failed(polled.error());
      }
      if (!os::is_stop_requested()) os::sleep_until_signal(follow_interval);
    }
    return done();
  }

  Result<> print_new_records(FollowedLog& followed) const {
    Result<> polled = followed.follower.poll([&](const log::Entry& entry) {
      return followed.writer.write(entry) && !os::is_stop_requested();
    });
    Result<> written = followed.writer.flush();
    // If printing has worked, only a second type in a CSV can be unsupported.
    if (!written && printed_ && written.error().code == ErrorCode::unsupported)
      written.error().message += ": choose one with --types";
    return written ? polled : written;
  }

  std::vector<std::string> paths_;
  std::string format_ = "text";
  SelectionOptions options_;
  bool session_time_ = false;
  bool follow_ = false;
  DialectOption dialect_;

  std::optional<DamageWarnings> warnings_;  // Of the log that is being dumped.
  Result<> printed_;
  std::uint64_t printed_bytes_ = 0;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Command> make_log_dump() { return std::make_unique<LogDump>(); }

}  // namespace mavloom::app
