// transfer_bench: how much of a radio's rate a transfer turns into file bytes, and how fast uploads
// and parameter writes are on a distant link. All run in virtual time.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "mavloom/service/discovery/server.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "service/support/virtual_link.hpp"
#include "table.hpp"

namespace mavloom::bench {
namespace {

using namespace service;
using test::VirtualLink;

constexpr std::size_t file_bytes = 1'000'000;
constexpr int parameter_count = 1000;
constexpr int seeds = 20;
constexpr test::Conditions radio{.round_trip = std::chrono::milliseconds(200), .bytes_per_s = 5760};
constexpr test::Conditions distant{.round_trip = std::chrono::milliseconds(100),
                                   .bytes_per_s = 1e6};

enum class Job { ftp_download, ftp_upload, log_download };

double file_bytes_per_s(Job job, const test::Conditions& conditions) {
  VirtualLink link(conditions);
  const std::vector<std::uint8_t> content(file_bytes,
                                          0xA3);  // No zeros, which MAVLink 2 would trim.
  const auto aboard = make_memory_storage();
  if (!aboard->open("1.bin", Storage::Mode::replace).value()->write(0, content)) std::abort();
  const FtpServer ftp_server(link.vehicle(), aboard);
  const LogServer log_server(link.vehicle(), aboard);
  FtpClient ftp(link.ground(), VirtualLink::to_vehicle);
  const LogClient logs(link.ground(), VirtualLink::to_vehicle);
  const auto done = link.await<Transferred>([&](const Callbacks<Transferred>& then) {
    if (job == Job::ftp_upload) return ftp.write("copy", content, then);
    if (job == Job::ftp_download) return ftp.download("1.bin", make_memory_storage(), "copy", then);
    return logs.download({}, make_memory_storage(), "copy", then);
  });
  if (!done) throw std::runtime_error(done.message);
  return file_bytes / to_seconds(link.elapsed());
}

void print_shares_of_radio(std::string_view name, Job job) {
  for (const double loss : {0.0, 0.05, 0.25}) {
    test::Conditions conditions = radio;
    conditions.loss = loss;
    std::vector<double> shares;
    for (conditions.seed = 1; conditions.seed <= seeds; ++conditions.seed)
      shares.push_back(100 * file_bytes_per_s(job, conditions) / radio.bytes_per_s);
    std::ranges::sort(shares);
    print_cells(fmt::format("{}, share of a radio with {:.0f}% lost", name, 100 * loss),
                fmt::format("{:.1f}% (least {:.1f}%)", shares[seeds / 2], shares[0]));
  }
}

// The changes are spread over `names` parameters. Those of one parameter go one at a time.
double seconds_to_change_parameters(int names) {
  VirtualLink link(distant);
  const HeartbeatSender heartbeats(link.vehicle(), {});
  CommandServer commands(link.vehicle());
  const DiscoveryServer version(link.vehicle(), commands);
  ParameterServer server(link.vehicle());
  std::vector<Parameter> changes;
  for (int i = 0; i < parameter_count; ++i) {
    changes.push_back({fmt::format("P{}", i % names), static_cast<float>(i + 1)});
    if (i < names && !server.declare({changes.back().name, 0.0F})) std::abort();
  }
  server.set_booted();
  const ParameterClient client(link.ground(), {VirtualLink::to_vehicle});
  const auto done = link.await<std::vector<Outcome<Parameter>>>(
      [&](const auto& then) { client.write(changes, then); });
  if (!done) throw std::runtime_error(done.message);
  return to_seconds(link.elapsed());
}

void print_distant_link() {
  print_row("FTP upload at a round trip of 100 ms",
            file_bytes_per_s(Job::ftp_upload, distant) / 1000, "kB/s",
            {"FTP download", file_bytes_per_s(Job::ftp_download, distant) / 1000});
  print_row("1,000 parameter changes at a round trip of 100 ms",
            seconds_to_change_parameters(parameter_count), "s",
            {"one at a time", seconds_to_change_parameters(1)});
}

}  // namespace
}  // namespace mavloom::bench

int main() try {
  using namespace mavloom::bench;
  print_shares_of_radio("FTP download", Job::ftp_download);
  print_shares_of_radio("FTP upload", Job::ftp_upload);
  print_shares_of_radio("Log download", Job::log_download);
  print_distant_link();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
