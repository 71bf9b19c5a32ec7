// transfer_bench: how much of a radio's rate a 1 MB transfer turns into file bytes, in virtual
// time.
#include <fmt/core.h>

#include <algorithm>

#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/logs/server.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::bench {
namespace {

using namespace service;
using test::VirtualLink;

constexpr std::size_t file_bytes = 1'000'000;
constexpr double line_bytes_per_s = 5760;
constexpr int seeds = 20;

enum class Job { ftp_download, ftp_upload, log_download };

// 0 if it fails.
double share_of_line(Job job, double loss, std::uint64_t seed) {
  VirtualLink link({.loss = loss,
                    .round_trip = std::chrono::milliseconds(200),
                    .bytes_per_s = line_bytes_per_s,
                    .seed = seed});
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
  return done ? file_bytes / to_seconds(link.elapsed()) / line_bytes_per_s : 0;
}

void print_row(std::string_view name, Job job) {
  fmt::print("{:<14}", name);
  for (const double loss : {0.0, 0.05, 0.25}) {
    std::vector<double> shares;
    for (int seed = 1; seed <= seeds; ++seed)
      shares.push_back(100 * share_of_line(job, loss, seed));
    std::sort(shares.begin(), shares.end());
    fmt::print("  {:.0f}% lost: {:4.1f}% (least {:4.1f}%)", 100 * loss, shares[seeds / 2],
               shares[0]);
  }
  fmt::print("\n");
}

}  // namespace
}  // namespace mavloom::bench

int main() try {
  using namespace mavloom::bench;
  print_row("FTP download", Job::ftp_download);
  print_row("FTP upload", Job::ftp_upload);
  print_row("log download", Job::log_download);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
