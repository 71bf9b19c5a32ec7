#include <gmock/gmock.h>

#include <set>

#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/router_config.hpp"
#include "mavloom/os/file.hpp"
#include "node/config/link_options.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view sample_config = R"(# A companion computer
[General]
TcpServerPort = 0x1681
ReportStats = 1
DebugLogLevel = Trace
DeduplicationPeriod = 010
SnifferSysid = 77
Log = /var/log/flight
LogMode = while-armed
MavlinkDialect = ardupilotmega
LogSystemId = 3
MinFreeSpace = 5000000000
MaxLogFiles = 20
LogTelemetry = true

[UartEndpoint fc]
  Device = /dev/serial/by-path/pci-0:1.0
  Baud = 921600, 1500000
  FlowControl = true
  BlockMsgIdOut = 33,attitude # too chatty
; a station
[UdpEndpoint gcs]
Mode = Normal
Address = [::1]
Filter = 0, 24
Group = ground
[UdpEndpoint in]
Mode = Eavesdropping
Address = 0.0.0.0
Port = 14555
AllowSrcSysIn = 1,2
[TcpEndpoint cloud]
Address = 127.0.0.1
Port = 5790
RetryTimeout = 0
)";

Result<RouterConfig> read_texts(const std::vector<std::string_view>& texts,
                                Defaults defaults = Defaults::mavlink_router) {
  base::IniDocument document;
  for (const std::string_view text : texts) {
    if (const auto added = document.add(base::normalize_text(text), "f"); !added)
      return fail(added.error());
  }
  RouterConfig config(defaults);
  return apply(config, document).map([&] { return config; });
}

std::vector<std::string> spellings_of(const RouterConfig& config) {
  std::vector<std::string> all;
  const HubConfig hub = config.to_hub_config().value();
  all.reserve(hub.links.size());
  for (const LinkConfig& link : hub.links) all.push_back(link::to_string(link.transport));
  return all;
}

TEST(Config, ReadsEveryKeyOfMavlinkRouter) {
  const RouterConfig config = read_texts({sample_config}).value();
  EXPECT_THAT(config.warnings, testing::IsEmpty());
  EXPECT_THAT(
      spellings_of(config),
      ElementsAre(HasSubstr("serial:/dev/serial/by-path/pci-0:1.0:921600"), "udpout:[::1]:14550",
                  "udpin:0.0.0.0:14555", "tcpout:127.0.0.1:5790", "tcpin:[::]:5761"));
  EXPECT_TRUE(config.report_statistics);
  EXPECT_EQ(config.verbosity, Verbosity::debug);
  EXPECT_EQ(config.routing.deduplication_period, 8ms);
  EXPECT_EQ(config.routing.sniffer_system, 77U);
  EXPECT_EQ(config.log, (LogKeys{"/var/log/flight", true, LogKeys::Protocol::dataflash, 3,
                                 5'000'000'000, 20, true}));
  EXPECT_TRUE(config.to_hub_config()->recording->while_armed);
  EXPECT_THAT(config.links[0].transport.bauds, ElementsAre(921600, 1500000));
  EXPECT_TRUE(config.links[0].transport.flow_control);
  EXPECT_THAT(config.links[0].policy.out.messages.block, ElementsAre(33, 30));
  EXPECT_THAT(config.links[1].policy.out.messages.allow, ElementsAre(0, 24));
  EXPECT_EQ(config.links[1].policy.group, "ground");
  EXPECT_TRUE(config.links[1].transport.follow_sender);
  EXPECT_THAT(config.links[2].policy.in.systems.allow, ElementsAre(1, 2));
  EXPECT_EQ(config.links[3].transport.max_retry_interval, 0s);
}

TEST(Config, TheDefaultsAreThoseOfTheProgramThatReadsIt) {
  constexpr std::string_view text =
      "[UdpEndpoint a]\nMode=Normal\nAddress=10.0.0.1\n[UartEndpoint a]\nDevice=/dev/x\n";
  const RouterConfig theirs = read_texts({text}).value();
  EXPECT_THAT(spellings_of(theirs),
              ElementsAre("udpout:10.0.0.1:14550", "serial:/dev/x:115200", "tcpin:[::]:5760"));
  EXPECT_FALSE(theirs.links[0].transport.coalesce);
  const RouterConfig ours = read_texts({text}, Defaults::mavloom).value();
  EXPECT_EQ(spellings_of(ours).size(), 2U);
  EXPECT_TRUE(ours.links[0].transport.coalesce);
}

TEST(Config, SchemesAndOptionsNameEachOther) {
  std::set<std::string_view> named;
  for (const link::Scheme scheme : link::all_schemes()) {
    for (const std::string_view name : link::traits_of(scheme).own_options) {
      if (!name.empty()) named.insert(name);
    }
  }
  std::set<std::string_view> offered;
  for (const LinkOption& option : link_options()) {
    if (option.links == LinkOption::Links::some) offered.insert(option.name);
  }
  EXPECT_EQ(named, offered);
  EXPECT_TRUE(offered.contains("baud"));
}

TEST(Config, OrdinaryVariantsMeanTheSame) {
  const HubConfig plain = read_texts({sample_config})->to_hub_config().value();
  std::string windows = "\xEF\xBB\xBF";
  std::string other_case;
  for (const std::string_view line : base::split(sample_config, '\n')) {
    windows += std::string(line) + " \xC2\xA0\t\r\n";
    const std::size_t key_end =
        std::min(line.find_first_of(line.starts_with('[') ? " ]" : "="), line.size());
    other_case +=
        base::to_upper(line.substr(0, key_end)) + std::string(line.substr(key_end)) + '\n';
  }
  const std::string_view cut = sample_config.substr(0, sample_config.size() - 1);
  for (const std::string_view variant :
       {std::string_view(windows), std::string_view(other_case), cut}) {
    EXPECT_TRUE(read_texts({variant})->to_hub_config() == plain) << variant;
  }
  EXPECT_THAT(read_texts({cut})->warnings,
              ElementsAre(HasSubstr("f:35: the last line has no newline")));
}

TEST(Config, SectionsMergeAcrossFilesAndTheLastGetsTheUsualPort) {
  const auto config = read_texts(
      {"[General]\nTcpServerPort=0\n[UdpEndpoint a]\nMode=Normal\nAddress=10.0.0.9\n",
       "[udpendpoint A]\naddress=10.0.0.1\n[UdpEndpoint b]\nMode=normal\nAddress=10.0.0.1\n"});
  EXPECT_THAT(spellings_of(config.value()),
              ElementsAre("udpout:10.0.0.1:14551", "udpout:10.0.0.1:14550"));
}

TEST(Config, UnknownKeysAndSectionsWarnWithFileAndLine) {
  const auto config =
      read_texts({"[General]\nColour=red\n[Other]\nx=1\n[TcpEndpoint "
                  "t]\nMode=Server\nAddress=::1\nPort=1\nBaud=9600\n"});
  EXPECT_THAT(config.value().warnings, ElementsAre(HasSubstr("f:2: unknown key Colour"),
                                                   HasSubstr("f:3: unknown section [Other]"),
                                                   HasSubstr("f:6: a TcpEndpoint always connects"),
                                                   HasSubstr("f:9: unknown key Baud")));
}

TEST(Config, ALinkSectionTakesASpellingAndEveryOption) {
  const auto config = read_texts(
      {"[Link radio]\nUrl = serial:/dev/x:57600?readonly\nKey = k\nRequireSigned = no\n"});
  EXPECT_TRUE(config.value().links.at(0) ==
              parse_link("serial:/dev/x:57600?name=radio&readonly&key=k&require-signed=0"));
}

TEST(Config, ErrorsGiveFileLineAndCause) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"Port=1\n", "f:1: Port stands before any [Section]"},
           {"[General\n", "f:1: a section's header must end with ]"},
           {"[General]\nnonsense\n", "f:2: expected [Section] or Key = value"},
           {"[General]\nLog=\n", "f:2: Log: the value is missing"},
           {"[General]\nTcpServerPort=70000\n", "f:2: TcpServerPort: "},
           {"[General]\nLogMode=often\n", "'often' is not one of always, while-armed"},
           {"[UartEndpoint a]\nBaud=9600\n", "f:1: [UartEndpoint a] needs Device"},
           {"[UdpEndpoint a]\nMode=Server\nAddress=0.0.0.0\n", "needs Port"},
           {"[UdpEndpoint a]\nMode=Client\n", "f:2: Mode: 'Client' is neither Normal"},
           {"[UartEndpoint a]\nDevice=/x\nAllowSrcSysIn=256\n", "f:3: AllowSrcSysIn: "},
           {"[UartEndpoint a]\nDevice=/x\nAllowMsgIdIn=ATITUDE\n", "no message is named 'ATITUDE'"},
           {"[General]\nLog=" + std::string(70000, 'x') + "\n", "the limit is 65536"}}) {
    const auto config = read_texts({text});
    ASSERT_FALSE(config) << error;
    EXPECT_THAT(config.error().message, HasSubstr(error));
  }
}

TEST(Config, BadLinkOptionsAreNamed) {
  for (const auto& [spelling, error] : std::vector<std::pair<std::string, std::string>>{
           {"udpin:0.0.0.0:1?redonly", "no option 'redonly'. It has: name, group"},
           {"udpin:0.0.0.0:1?speed=2", "no option 'speed'"},
           {"udpin:0.0.0.0:1?key", "key needs a value"},
           {"udpin:0.0.0.0:1?isolate=maybe", "isolate: 'maybe' is neither true nor false"},
           {"udpin:0.0.0.0:1?version=1&key=k", "MAVLink 1 cannot be signed"},
           {"file:a.tlog?speed=0", "speed: "}}) {
    const auto link = parse_link(spelling);
    ASSERT_FALSE(link) << spelling;
    EXPECT_THAT(link.error().message, HasSubstr(error));
  }
}

}  // namespace
}  // namespace mavloom::node
