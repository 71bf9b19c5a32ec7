#include "app/routerd/routerd_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/os/gnu_options.hpp"

namespace mavloom::app {

const char* const routerd_help =
    R"(Usage: mavloom-routerd [OPTION...] [DEVICE[:BAUD] | IP:PORT]...

Routes MAVLink, with the flags and files of mavlink-routerd. SIGHUP reads the files again.

  DEVICE[:BAUD]                 a serial port (115200 baud)
  IP:PORT                       listen for UDP
  -e, --endpoint IP[:PORT]      send UDP there (port 14550); repeatable
  -p, --tcp-endpoint IP:PORT    connect by TCP, and reconnect; repeatable
  -t, --tcp-port PORT           listen for TCP on all interfaces (5760; 0 for none)
  -c, --conf-file FILE          ($MAVLINK_ROUTERD_CONF_FILE, or /etc/mavlink-router/main.conf)
  -d, --conf-dir DIR            ($MAVLINK_ROUTERD_CONF_DIR, or /etc/mavlink-router/config.d)
  -r, --report_msg_statistics   print each link's counters every second
  -l, --log DIR                 receive the flight stack's log into DIR
  -T, --telemetry-log           also write tlogs there
  -g, --debug-log-level LEVEL   error, warning, info, debug or trace
  -v, --verbose                 level debug
  -s, --sniffer-sysid ID        that system also gets what is addressed to others
  -y, --syslog                  write messages to syslog
      --web [HOST:]PORT         serve the page, JSON and /metrics
      --check                   validate the configuration, and open no link
  -V, --version
  -h, --help
)";

namespace {

using link::Scheme;

enum : int { positional_code = os::GnuArgument::positional, check_code = 256, web_code };

constexpr os::GnuOption routerd_options[] = {{"endpoints", 'e', true},
                                             {"conf-file", 'c', true},
                                             {"conf-dir", 'd', true},
                                             {"report_msg_statistics", 'r'},
                                             {"tcp-port", 't', true},
                                             {"tcp-endpoint", 'p', true},
                                             {"log", 'l', true},
                                             {"telemetry-log", 'T'},
                                             {"debug-log-level", 'g', true},
                                             {"syslog", 'y'},
                                             {"verbose", 'v'},
                                             {"version", 'V'},
                                             {"sniffer-sysid", 's', true},
                                             {"help", 'h'},
                                             {"check", check_code},
                                             {"web", web_code, true}};

struct KeyFlag {
  int code;
  std::string_view key;
  const char* value;  ///< Null if the flag takes one.
};

constexpr KeyFlag key_flags[] = {{'t', "TcpServerPort", nullptr}, {'r', "ReportStats", "true"},
                                 {'l', "Log", nullptr},           {'T', "LogTelemetry", "true"},
                                 {'g', "DebugLogLevel", nullptr}, {'v', "DebugLogLevel", "debug"},
                                 {'s', "SnifferSysid", nullptr}};

node::LinkConfig routerd_endpoint(Scheme scheme) {
  return node::RouterConfig(node::Defaults::mavlink_router).endpoint(scheme);
}

Result<node::LinkConfig> network_endpoint(Scheme scheme, std::string_view prefix,
                                          const std::string& address) {
  return link::parse_transport(fmt::format("{}:{}", prefix, address))
      .map([&](const link::TransportConfig& read) {
        node::LinkConfig link = routerd_endpoint(scheme);
        link.transport.address = read.address;
        link.transport.port = read.port;
        return link;
      });
}

Result<node::LinkConfig> udp_destination(const std::string& address) {
  const bool has_port = address.find(':') != std::string::npos && !address.ends_with(']');
  return network_endpoint(Scheme::udp_out, "udpout", has_port ? address : address + ":14550");
}

// A path is a device even while it is absent, and may hold colons of its own.
Result<node::LinkConfig> positional_endpoint(const std::string& text) {
  if (text.find('/') == std::string::npos) return network_endpoint(Scheme::udp_in, "udpin", text);
  node::LinkConfig link = routerd_endpoint(Scheme::serial);
  link.transport.address = text;
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || !base::parse_integer(text.substr(colon + 1))) return link;
  link.transport.address = text.substr(0, colon);
  return base::integer_between(text.substr(colon + 1), 50, 100'000'000).map([&](std::int64_t baud) {
    link.transport.bauds = {static_cast<std::uint32_t>(baud)};
    return link;
  });
}

Result<> add_link(RouterdFlags& flags, const Result<node::LinkConfig>& link) {
  return link.map([&](const node::LinkConfig& read) { flags.links.push_back(read); });
}

Result<> take_flag(RouterdFlags& flags, int code, const std::string& value) {
  using Job = RouterdFlags::Job;
  switch (code) {
    case positional_code:
      return add_link(flags, positional_endpoint(value));
    case 'e':
      return add_link(flags, udp_destination(value));
    case 'p':
      return add_link(flags, network_endpoint(Scheme::tcp_out, "tcpout", value));
    case 'c':
      flags.config_file = value;
      break;
    case 'd':
      flags.config_folder = value;
      break;
    case 'y':
      flags.use_syslog = true;
      break;
    case 'h':
      flags.job = Job::help;
      break;
    case 'V':
      flags.job = Job::version;
      break;
    case check_code:
      flags.job = Job::check;
      break;
    case web_code:
      if (value.empty()) return fail(ErrorCode::invalid_argument, "--web needs [HOST:]PORT");
      flags.web_address = value;
      break;
    default:
      const KeyFlag& flag = *std::ranges::find(key_flags, code, &KeyFlag::code);
      flags.general_keys.emplace_back(flag.key, flag.value != nullptr ? flag.value : value);
  }
  return {};
}

}  // namespace

Result<RouterdFlags> RouterdFlags::read(int argc, char** argv) {
  RouterdFlags flags;
  int previous = 0;
  for (const auto& argument : os::read_gnu_options(argc, argv, routerd_options)) {
    if (!argument) return fail(argument.error());
    const bool follows_telemetry_flag =
        std::exchange(previous, argument->code) == 'T' && !argument->follows_double_dash;
    const Result<> taken = take_flag(flags, argument->code, argument->value);
    if (taken) continue;
    if (!follows_telemetry_flag || argument->code != positional_code) return fail(taken.error());
    // mavlink-routerd's -T swallows a word, so service files give it one.
    flags.warnings.push_back(fmt::format("-T takes no value: '{}' is ignored", argument->value));
  }
  node::RouterConfig trial(node::Defaults::mavlink_router);
  return flags.apply_to(trial).map([&] { return flags; });
}

Result<> RouterdFlags::apply_to(node::RouterConfig& config) const {
  for (const auto& [key, value] : general_keys) {
    if (const auto set = node::set_general_key(config, key, value); !set) {
      return fail(
          set.error().code,
          fmt::format("-{}: {}",
                      static_cast<char>(std::ranges::find(key_flags, key, &KeyFlag::key)->code),
                      set.error().message));
    }
  }
  if (web_address) {
    config.web.address = *web_address;
    config.web.place.clear();
  }
  config.links.insert(config.links.end(), links.begin(), links.end());
  config.warnings.insert(config.warnings.end(), warnings.begin(), warnings.end());
  return {};
}

}  // namespace mavloom::app
