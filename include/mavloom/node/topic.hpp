#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "mavloom/wire/frame.hpp"

namespace mavloom::node {

class Topics;

/// A topic keeps the newest value of each instance of a message, such as each battery, up to this
/// many.
inline constexpr std::size_t max_topic_instances = 128;

/// What a stream does when it is due and nothing has been published since its last frame.
enum class WhenUnchanged {
  repeat,  ///< For state that holds until it changes, such as the home position.
  skip,    ///< For measurements: a sensor that stops falls silent.
};

/// Publishes any message to a `Vehicle`. It may be copied, used from any thread, and outlive the
/// vehicle. It takes a lock for as long as a copy takes, and never waits for a link.
class Publisher {
 public:
  /// Makes a publisher without a vehicle, whose `publish` returns false.
  Publisher() = default;

  /// Sets a topic's newest value. Returns false if the vehicle has gone, or the topic has too many
  /// instances. `spec` must outlive the vehicle's hub.
  bool publish(const wire::MessageSpec& spec, wire::Bytes payload) const;

  template <wire::TypedMessage T>
  bool publish(const T& message) const {
    std::array<std::uint8_t, T::message_spec.full_length> payload;
    message.encode(payload.data());
    return publish(T::message_spec, payload);
  }

 private:
  friend class Vehicle;
  explicit Publisher(std::shared_ptr<Topics> topics) : topics_(std::move(topics)) {}

  std::shared_ptr<Topics> topics_;
};

/// A `Publisher` of one message.
template <wire::TypedMessage T>
class Topic {
 public:
  Topic() = default;
  explicit Topic(Publisher publisher) : publisher_(std::move(publisher)) {}

  bool publish(const T& message) const { return publisher_.publish(message); }

 private:
  Publisher publisher_;
};

}  // namespace mavloom::node
