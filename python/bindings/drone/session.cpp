#include "bindings/drone/session.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "bindings/errors.hpp"

namespace mavloom::python {

node::Subscription DroneSession::use() {
  const std::scoped_lock lock(mutex_);
  if (closing_.stop_requested()) raise_error({ErrorCode::cancelled, "the drone is closed"});
  ++users_;
  return node::Subscription([self = shared_from_this()] {
    const std::scoped_lock leaving(self->mutex_);
    --self->users_;
    self->changed_.notify_all();
  });
}

void DroneSession::connect(const std::string& link, node::DroneOptions options) {
  self_until_closed_ = shared_from_this();
  options.on_frame = [this](wire::Frame frame) { pass_on(frame); };
  options.on_text = [this](const autopilot::VehicleText& text) { keep(text); };
  drone_.emplace(value_of(node::Drone::connect(link, options)));
}

void DroneSession::begin_closing() {
  if (closing_.request_stop()) std::thread([self = shared_from_this()] { self->close(); }).detach();
}

void DroneSession::close() {
  std::unique_lock lock(mutex_);
  for (const Feed& feed : std::exchange(feeds_, {})) {
    if (const auto inbox = feed.inbox.lock()) inbox->close_after_reading();
  }
  changed_.wait(lock, [this] { return users_ == 0; });
  // The drone's threads take the lock until they have ended.
  lock.unlock();
  drone_.reset();
  self_until_closed_.reset();
  lock.lock();
  is_closed_ = true;
  changed_.notify_all();
}

bool DroneSession::wait_until_closed(Duration timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [this] { return is_closed_; });
}

void DroneSession::feed(const std::shared_ptr<Inbox>& inbox, std::vector<wire::MessageId> ids) {
  const std::scoped_lock lock(mutex_);
  if (closing_.stop_requested()) return inbox->close_after_reading();
  feeds_.push_back({inbox, std::move(ids)});
}

void DroneSession::pass_on(wire::Frame frame) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(feeds_, [](const Feed& feed) { return feed.inbox.expired(); });
  for (const Feed& feed : feeds_) {
    if (!feed.ids.empty() && std::ranges::count(feed.ids, frame.id()) == 0) continue;
    if (const auto inbox = feed.inbox.lock()) inbox->push(frame);
  }
}

void DroneSession::keep(const autopilot::VehicleText& text) {
  const std::scoped_lock lock(mutex_);
  if (texts_.size() == max_kept_texts) texts_.pop_front();
  texts_.push_back(text);
  ++text_count_;
  changed_.notify_all();
}

std::uint64_t DroneSession::text_count() {
  const std::scoped_lock lock(mutex_);
  return text_count_;
}

std::optional<std::pair<std::uint64_t, autopilot::VehicleText>> DroneSession::wait_for_text(
    std::uint64_t number, Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const Instant end = later(std::chrono::steady_clock::now(), timeout);
  if (!changed_.wait_until(lock, stop, end, [&] { return text_count_ > number; }))
    return std::nullopt;
  const std::uint64_t oldest = text_count_ - texts_.size();
  number = std::max(number, oldest);
  return std::pair(number, texts_[number - oldest]);
}

}  // namespace mavloom::python
