#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "signing/timestamp_file.hpp"

namespace mavloom::signing {

/// Keeps the stored timestamp ahead of those in use, from a thread of its own.
///
/// A restart after a kill begins at the stored value, up to `lead` ahead of the clock. Peers adopt
/// that and refuse new streams 60 s behind it, so `lead` must stay well below 60 s.
class Reservation {
 public:
  static constexpr wire::Timestamp lead = 10 * wire::ticks_per_second;
  /// Above `ceiling`, for frames that each take one tick while a write is under way.
  static constexpr wire::Timestamp spare = wire::ticks_per_second;

  /// Reserves before it returns. `stored` is what `file` holds.
  Reservation(TimestampFile file, wire::Timestamp stored, std::function<wire::Timestamp()> clock);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  /// How far a timestamp may jump. There is no limit while the file cannot be written.
  wire::Timestamp ceiling() const { return ceiling_; }

  /// Reports the highest timestamp known, and the highest sent. It never waits for the disk.
  void advance(wire::Timestamp newest, wire::Timestamp sent);

  std::optional<Error> error() const;

 private:
  void renew(wire::Timestamp time);
  void run();

  TimestampFile file_;
  const wire::Timestamp inherited_;
  const std::function<wire::Timestamp()> clock_;

  std::atomic<wire::Timestamp> sent_;
  std::atomic<wire::Timestamp> newest_ = 0;
  std::atomic<wire::Timestamp> stored_ = 0;
  std::atomic<wire::Timestamp> ceiling_ = 0;
  std::atomic<wire::Timestamp> renew_at_ = 0;
  std::atomic<bool> asked_ = false;

  mutable std::mutex mutex_;  // Never held across a write.
  std::condition_variable wake_;
  bool stopping_ = false;
  std::optional<Error> error_;
  std::thread writer_;
};

}  // namespace mavloom::signing
