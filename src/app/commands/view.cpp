#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "app/cli/analysis_hints.hpp"
#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/web_option.hpp"
#include "mavloom/analysis/several_logs.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/node/event_loop.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/os/process.hpp"
#include "mavloom/os/signals.hpp"
#include "mavloom/os/terminal.hpp"
#include "mavloom/report/html.hpp"
#include "mavloom/web/flight_site.hpp"

namespace mavloom::app {
namespace {

bool can_open_browser() { return os::is_terminal(os::StandardStream::error) && os::has_desktop(); }

// A path that is given twice is opened once, since standard input cannot be read again.
Result<std::vector<analysis::Input>> open_each_once(const std::vector<std::string>& paths,
                                                    const dialect::Dialect& dialect) {
  if (const Result<> fits = analysis::check_log_count(paths.size()); !fits)
    return fail(fits.error());
  std::vector<analysis::Input> logs;
  for (const std::string& path : paths) {
    if (std::ranges::count(logs, path, &analysis::Input::name) > 0) continue;
    const auto reader = log::Reader::open(path, dialect);
    if (!reader) return fail(reader.error());
    logs.push_back({*reader, path, node::find_cached_metadata});
  }
  return logs;
}

void say_how_logs_were_combined(const analysis::Report& report, std::size_t given_count) {
  if (report.files.size() < given_count) say("A log that was given more than once is shown once.");
  if (report.files.size() == 1) return;
  std::set<std::pair<std::size_t, std::size_t>> pairs;
  std::set<std::size_t> joined;
  for (const analysis::SessionReport& session : report.sessions) {
    if (!session.joined_file) continue;
    pairs.insert(std::minmax(session.file, *session.joined_file));
    joined.insert({session.file, *session.joined_file});
  }
  for (const auto& [first, second] : pairs) {
    say(fmt::format("Joined {} and {}, which are of one boot.", report.files[first].name,
                    report.files[second].name));
  }
  if (joined.empty()) {
    say("Not joined, but side by side: no two are a tlog and an on-board log of one boot.");
    return;
  }
  for (std::size_t file = 0; file < report.files.size(); ++file) {
    if (!joined.contains(file))
      say(fmt::format("Not joined, but shown beside them: {}", report.files[file].name));
  }
}

class ViewCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .texts("FILE", "", paths_,
               "Logs, packed or not; - is standard input. A tlog and an on-board log of one boot "
               "are joined, and others are shown side by side")
        .required();
    arguments.flag("--no-open", only_serves_, "Print the address, and open no browser");
    arguments.text("--thresholds", "FILE", thresholds_path_, "As for 'mavloom analyze'");
    web_.declare(arguments);
    dialect_.declare(arguments);
  }

  Outcome run() override {
    node::EventLoop loop;
    auto data = reports::check_flight_page()
                    .and_then([&] { return dialect_.load(); })
                    .and_then([&](const dialect::Dialect& dialect) { return read(dialect); });
    if (!data) return failed(data.error());
    const std::vector logs(data->logs().begin(), data->logs().end());
    const auto server = web_.serve(
        web::flight_routes(std::move(*data), [](const Error& error) { warn(error.message); }));
    if (!server) return failed(server.error());
    const auto interrupt = loop.on_signal(os::interrupt_signal, [&] { loop.stop(); });
    const auto terminate = loop.on_signal(os::terminate_signal, [&] { loop.stop(); });
    // A token must not appear among a process's arguments, where other users can read it.
    if (!only_serves_ && can_open_browser() && (*server)->token().empty() &&
        !os::open_in_browser((*server)->url())) {
      say("Open that address in a browser.");
    }
    say("Ctrl-C stops it.");
    loop.run();
    for (const analysis::Input& input : logs) {
      if (const Result<> same = input.reader.check(); !same) return failed(same.error());
    }
    return done();
  }

 private:
  Result<reports::FlightData> read(const dialect::Dialect& dialect) const {
    analysis::Options options{.keeps_points = false};
    if (!thresholds_path_.empty()) {
      auto overrides = read_thresholds(thresholds_path_);
      if (!overrides) return fail(overrides.error());
      options.overrides = std::move(*overrides);
    }
    const std::vector<std::string> paths = log::expand_archives(paths_, dialect.table());
    auto data = open_each_once(paths, dialect).and_then([&](const auto& logs) {
      return reports::FlightData::read(logs, options);
    });
    if (data) say_how_logs_were_combined(data->report(), paths.size());
    return data;
  }

  std::vector<std::string> paths_;
  bool only_serves_ = false;
  std::string thresholds_path_;
  WebOption web_;
  DialectOption dialect_;
};

}  // namespace

std::unique_ptr<Command> make_view() { return std::make_unique<ViewCommand>(); }

}  // namespace mavloom::app
