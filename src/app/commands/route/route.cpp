#include "app/cli/dialect_option.hpp"
#include "app/cli/web_option.hpp"
#include "app/commands/route/router_process.hpp"

namespace mavloom::app {
namespace {

class RouteCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("LINK", "LINK", spellings_, "A link, such as udpin:0.0.0.0:14550");
    arguments.texts("--config", "FILE", config_files_, "Links and settings, read again at SIGHUP");
    arguments.flag("--check", check_only_, "Validate the configuration, and open no link");
    arguments.text("--record", "DIR", record_folder_, "Record all traffic as tlogs in this folder");
    arguments.flag("--record-armed", record_armed_, "Record only while a vehicle is armed");
    arguments.flag("--stats", report_statistics_, "Print each link's counters every second");
    arguments.flag("-v,--verbose", verbose_, "Also say when peers come and go");
    web_.declare(arguments);
    dialect_.declare(arguments);
    arguments.footer(
        "Links: udpin:HOST:PORT udpout:HOST:PORT udpbcast:HOST:PORT mcast:GROUP:PORT\n"
        "       tcpin:HOST:PORT tcpout:HOST:PORT serial:DEVICE:BAUD file:LOG.tlog\n"
        "Options follow a link, in quotes: 'serial:/dev/ttyUSB0:57600?name=radio&group=air'");
  }

  Outcome run() override {
    if (spellings_.empty() && config_files_.empty()) {
      return wrong_usage("name a link or --config FILE (see 'mavloom route --help')");
    }
    if (const Result<> checked = web_.check(); !checked && config_files_.empty())
      return wrong_usage(checked.error());
    if (dialect_.given()) {
      const Result<dialect::Dialect> loaded = dialect_.load();
      if (!loaded) return failed(loaded.error());
      given_dialect_ = *loaded;
    }
    for (const std::string& spelling : spellings_) {
      const auto transport = link::parse_transport(spelling.substr(0, spelling.find('?')));
      if (!transport) return wrong_usage(transport.error());
    }
    // With files, link options are checked later, since a file may bring the dialect that they
    // need.
    if (config_files_.empty()) {
      const auto hub =
          load(node::ConfigReading::first).and_then(&node::RouterConfig::to_hub_config);
      if (!hub) return wrong_usage(hub.error());
    }
    const RouterProcess process{
        .load = [this](node::ConfigReading reading) { return load(reading); },
        .pages =
            page_support(config_files_.empty() ? "--dialect" : "--dialect, or the key Dialect")};
    return check_only_ ? process.check() : process.run();
  }

 private:
  Result<node::RouterConfig> load(node::ConfigReading reading) const {
    node::RouterConfig config(node::Defaults::mavloom);
    config.dialect = given_dialect_;
    if (const Result<> applied = node::read_config_files(config, config_files_, reading); !applied)
      return fail(applied.error());
    if (given_dialect_ && !config.dialect_files.empty()) {
      return fail(ErrorCode::invalid_argument, "give --dialect or the key Dialect, not both");
    }
    for (const std::string& spelling : spellings_) {
      auto link = node::parse_link(spelling, config.dialect ? &*config.dialect : nullptr);
      if (!link) return fail(link.error());
      config.links.push_back(std::move(*link));
    }
    if (config.links.empty() && config.tcp_server_port == 0) {
      std::string message = "the configuration names no link";
      for (const std::string& warning : config.warnings) message += "; " + warning;
      return fail(ErrorCode::invalid_argument, message);
    }

    if (!record_folder_.empty()) config.record.folder = record_folder_;
    if (record_armed_ && config.record.folder.empty())
      return fail(ErrorCode::invalid_argument, "--record-armed needs --record DIR");
    config.record.while_armed |= record_armed_;
    config.report_statistics |= report_statistics_;
    web_.apply_to(config.web);
    if (verbose_) config.verbosity = node::Verbosity::debug;
    return config;
  }

  std::vector<std::string> spellings_;
  std::vector<std::string> config_files_;
  std::string record_folder_;
  bool record_armed_ = false;
  bool check_only_ = false;
  bool report_statistics_ = false;
  bool verbose_ = false;
  WebOption web_;
  DialectOption dialect_;
  std::optional<dialect::Dialect> given_dialect_;
};

}  // namespace

std::unique_ptr<Command> make_route() { return std::make_unique<RouteCommand>(); }

}  // namespace mavloom::app
