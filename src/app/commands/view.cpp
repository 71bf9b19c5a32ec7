

#include "app/cli/analysis_hints.hpp"
#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/web_option.hpp"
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

class ViewCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_, "A log, packed or not; - is standard input").required();
    arguments.flag("--no-open", only_serves_, "Print the address, and open no browser");
    arguments.text("--thresholds", "FILE", thresholds_path_, "As for 'mavloom analyze'");
    web_.declare(arguments);
    dialect_.declare(arguments);
  }

  Outcome run() override {
    node::EventLoop loop;
    const auto reader = reports::check_flight_page()
                            .and_then([&] { return dialect_.load(); })
                            .and_then([&](const dialect::Dialect& dialect) {
                              return log::Reader::open(path_, dialect);
                            });
    if (!reader) return failed(reader.error());
    const auto server =
        routes(*reader).and_then([&](const web::Routes& all) { return web_.serve(all); });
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
    const Result<> same = reader->check();
    return same ? done() : failed(same.error());
  }

 private:
  Result<web::Routes> routes(const log::Reader& reader) const {
    analysis::Options options;
    if (!thresholds_path_.empty()) {
      auto overrides = read_thresholds(thresholds_path_);
      if (!overrides) return fail(overrides.error());
      options.overrides = std::move(*overrides);
    }
    auto data = reports::FlightData::read({reader, path_, node::find_cached_metadata}, options);
    if (!data) return fail(data.error());
    return web::flight_routes(std::move(*data), [](const Error& error) { warn(error.message); });
  }

  std::string path_;
  bool only_serves_ = false;
  std::string thresholds_path_;
  WebOption web_;
  DialectOption dialect_;
};

}  // namespace

std::unique_ptr<Command> make_view() { return std::make_unique<ViewCommand>(); }

}  // namespace mavloom::app
