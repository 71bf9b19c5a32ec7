#include "app/commands/link/inspect_log.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>

#include "mavloom/base/text.hpp"
#include "mavloom/link/transport_config.hpp"
#include "mavloom/log/tlog_frames.hpp"

namespace mavloom::app {
namespace {

// Makes monotonic time of stamps that step either way.
class StampClock {
 public:
  void advance(WallTime stamp) {
    const auto count = static_cast<std::uint64_t>(stamp.time_since_epoch().count());
    if (latest_us_ && count < *latest_us_ && *latest_us_ - count < disorder_us) return;
    if (latest_us_ && count > *latest_us_ && now_ < last_instant) {
      now_ += std::chrono::microseconds(std::min(count - *latest_us_, longest_step_us));
    }
    latest_us_ = count;
  }

  Instant now() const { return now_; }

 private:
  // Two writers' records may be a little out of order. A longer step back is the clock being set.
  static constexpr std::uint64_t disorder_us = 1'000'000;
  static constexpr std::uint64_t longest_step_us = 3'600'000'000;
  static constexpr Instant last_instant{Duration::max() / 2};

  std::optional<std::uint64_t> latest_us_;
  Instant now_;
};

}  // namespace

bool names_a_log(const std::string& argument) {
  struct stat status{};
  if (stat(argument.c_str(), &status) == 0) return !S_ISCHR(status.st_mode);
  // An absent device is waited for, and an absent log is an error.
  if (argument.find(':') != std::string::npos) return false;
  const std::string name = base::to_lower(argument);
  return name.ends_with("log") || !link::parse_transport(argument.substr(0, argument.find('?')));
}

Result<Instant> read_arrivals(const std::string& path, const dialect::Dialect& dialect,
                              std::optional<Duration> limit,
                              const std::function<void(const LoggedArrival&)>& on_arrival) {
  const auto opened = log::open_file(path);
  if (!opened) return fail(opened.error());
  log::ByteSource& file = **opened;
  const auto unless_changed = [&](const Result<Instant>& end) {
    return file.check().and_then([&] { return end; });
  };
  if (!log::is_tlog(file, dialect.table())) {
    return unless_changed(
        fail(ErrorCode::invalid_data, path + " is not a tlog: it holds no stamped MAVLink frame"));
  }

  log::TlogFrames scanner(file, dialect.table());
  StampClock clock;
  while (const std::optional<log::TlogEntry> entry = scanner.next()) {
    if (entry->frame) clock.advance(entry->time);
    if (limit && clock.now() > Instant(*limit)) return unless_changed(Instant(*limit));
    LoggedArrival arrival{clock.now(), entry->length, entry->frame};
    if (entry->damage == log::Damage::Kind::dialect_difference) {
      arrival.frame = entry->other_dialect_frame;
      arrival.is_other_dialect = true;
    }
    if (arrival.frame) arrival.bytes = arrival.frame->size();
    on_arrival(arrival);
  }
  return unless_changed(clock.now());
}

}  // namespace mavloom::app
