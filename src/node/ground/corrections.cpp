#include "mavloom/node/ground/corrections.hpp"

#include <fmt/core.h>

#include <array>
#include <span>

#include "mavloom/base/text.hpp"
#include "mavloom/service/rtcm/framer.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "node/ground/job.hpp"

namespace mavloom::node {
namespace {

constexpr Duration rtcm_reading_period = std::chrono::milliseconds(20);
constexpr std::size_t live_rtcm_block_bytes = 512;

// This makes 1,000 B/s, about what a base station gives, and leaves a SiK radio room for
// heartbeats.
constexpr std::size_t stored_rtcm_block_bytes = 20;

}  // namespace

Result<SentCorrections> send_corrections(Ground& ground, os::InputStream& source,
                                         const std::string& name) {
  GroundJob job(ground);
  if (job.loop().is_running()) return fail(ErrorCode::busy, loop_is_running().message);
  service::RtcmSender sender(job.host());
  service::RtcmFramer framer;
  std::size_t messages = 0;
  const auto send = [&](wire::Bytes message) {
    sender.send(message);
    ++messages;
  };
  int read_error = 0;
  const auto read_some = [&] {
    // A live source sets its own pace, and must not fall behind. Stored data would flood the link.
    const bool is_stored = source.has_hung_up() || source.is_regular_file();
    std::array<std::uint8_t, live_rtcm_block_bytes> block{};
    const auto read = source.read_available(
        std::span(block).first(is_stored ? stored_rtcm_block_bytes : block.size()));
    if (!read) read_error = read.error();
    if (read && read->bytes > 0) framer.feed({block.data(), read->bytes}, send);
    if (!read || read->has_ended) job.finish();
  };
  Subscription reading = job.loop().every(rtcm_reading_period, read_some);
  const bool has_ended = job.run();
  reading = {};
  framer.finish(send);
  ground.let_frames_leave();

  if (read_error != 0)
    return fail(code_of_errno(read_error),
                fmt::format("cannot read {}: {}", name, base::system_error_text(read_error)));
  // A file has an end, whereas cancelling is the usual way to stop reading a pipe or a device.
  if ((!has_ended || job.is_cancelled()) && source.is_regular_file())
    return fail(ErrorCode::cancelled,
                fmt::format("cancelled after {} messages of {}", messages, name));
  if (messages == 0)
    return fail(ErrorCode::invalid_data, fmt::format("no RTCM 3 message in the {} bytes of {}",
                                                     framer.skipped_bytes(), name));
  return SentCorrections{messages, framer.skipped_bytes()};
}

}  // namespace mavloom::node
