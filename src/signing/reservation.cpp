#include "signing/reservation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace mavloom::signing {

Reservation::Reservation(TimestampFile file, wire::Timestamp stored,
                         std::function<wire::Timestamp()> clock)
    : file_(std::move(file)), inherited_(stored), clock_(std::move(clock)), sent_(stored) {
  renew(clock_());
  writer_ = std::thread([this] { run(); });
}

Reservation::~Reservation() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  writer_.join();
  // If this write fails, the file keeps the higher, reserved timestamp, which is safe.
  static_cast<void>(file_.release(std::max(sent_.load(), newest_.load())));
}

void Reservation::advance(wire::Timestamp newest, wire::Timestamp sent) {
  sent_.store(sent, std::memory_order_relaxed);
  // A timestamp that only counts on from the stored one is ignored. It is already ahead of the
  // clock, and adding `lead` to it at each quick restart would push it ever further ahead.
  if (newest > inherited_ + spare) newest_.store(newest, std::memory_order_relaxed);
  if (newest < renew_at_ || asked_) return;
  {
    const std::lock_guard lock(mutex_);
    asked_ = true;
  }
  wake_.notify_one();
}

std::optional<Error> Reservation::error() const {
  const std::lock_guard lock(mutex_);
  if (error_ || sent_ <= stored_) return error_;
  return Error{ErrorCode::io,
               fmt::format("the signing timestamp has outrun writing to {}", file_.path())};
}

void Reservation::renew(wire::Timestamp time) {
  const wire::Timestamp sent = sent_;
  const wire::Timestamp from = std::max({time, sent, newest_.load()});
  const wire::Timestamp ceiling = std::max(std::max(time, newest_.load()) + lead - spare, sent);
  const Result<> written = file_.raise(ceiling + spare);

  const std::lock_guard lock(mutex_);
  if (written) {
    error_.reset();
    stored_ = ceiling + spare;
    ceiling_ = ceiling;
    renew_at_ = (from + ceiling + spare) / 2;
  } else {
    error_ = Error{written.error().code,
                   "the signing timestamp will not survive a restart: " + written.error().message};
    ceiling_ = wire::max_timestamp;
    renew_at_ = from + lead / 2;
  }
}

void Reservation::run() {
  const std::chrono::seconds idle_period(lead / 4 / wire::ticks_per_second);
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait_for(lock, idle_period, [this] { return stopping_ || asked_; });
    if (stopping_) return;
    asked_ = false;
    const bool failing = error_.has_value();
    lock.unlock();
    const wire::Timestamp time = clock_();
    if (failing || std::max({time, sent_.load(), newest_.load()}) >= renew_at_) renew(time);
    lock.lock();
  }
}

}  // namespace mavloom::signing
