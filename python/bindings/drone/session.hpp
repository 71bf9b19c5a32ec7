#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "bindings/messages/inbox.hpp"
#include "mavloom/node/drone.hpp"

namespace mavloom::python {

/// Owns a `node::Drone`, which must not be destroyed while it is being called. Any thread may close
/// the session at any time. Nothing here holds a Python object, or needs the GIL.
class DroneSession : public std::enable_shared_from_this<DroneSession> {
 public:
  /// The newest texts are kept for readers that have fallen behind.
  static constexpr std::size_t max_kept_texts = 1000;

  /// The drone stays alive while the result does. It raises if the session is closing.
  node::Subscription use();

  /// These two need a `use`. Only `connect` may be called until it has succeeded.
  void connect(const std::string& link, node::DroneOptions options);
  node::Drone& drone() { return drone_.value(); }

  /// Cancels the calls, and once they have ended destroys the drone. It does not wait for that.
  void begin_closing();
  std::stop_token closing() const { return closing_.get_token(); }
  bool wait_until_closed(Duration timeout);

  /// From now on, the inbox gets the messages with these ids, or all if there are none.
  void feed(const std::shared_ptr<Inbox>& inbox, std::vector<wire::MessageId> ids);

  std::uint64_t text_count();

  /// Waits for the text with this number, counted from 0. If that is no longer kept, it gives the
  /// oldest that is, with its number. It gives nothing after a stop or the time-out.
  std::optional<std::pair<std::uint64_t, autopilot::VehicleText>> wait_for_text(
      std::uint64_t number, Duration timeout, const std::stop_token& stop);

 private:
  struct Feed {
    std::weak_ptr<Inbox> inbox;
    std::vector<wire::MessageId> ids;
  };

  void pass_on(wire::Frame frame);
  void keep(const autopilot::VehicleText& text);
  void close();

  // Only `close` destroys the drone. A forked child, which lacks its threads, must never do so.
  std::shared_ptr<DroneSession> self_until_closed_;
  std::stop_source closing_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  int users_ = 0;
  bool is_closed_ = false;
  std::vector<Feed> feeds_;
  std::deque<autopilot::VehicleText> texts_;
  std::uint64_t text_count_ = 0;

  // It is the first to go, as its threads use the members above.
  std::optional<node::Drone> drone_;
};

}  // namespace mavloom::python
