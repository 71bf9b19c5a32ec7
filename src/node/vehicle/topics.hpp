#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "mavloom/node/topic.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::node {

class HighLatencyReport;

/// The newest value of each message of one vehicle. `publish` is for any thread, and the rest for
/// the loop's.
class Topics {
 public:
  using Provider = std::function<std::optional<service::Packet>()>;

  /// Sets the function that is called, under the lock and on any thread, when the first change is
  /// waiting for `take_changes`. While there is none, nothing can be published.
  void on_change(std::function<void()> notify);

  bool publish(const wire::MessageSpec& spec, wire::Bytes payload);
  void declare(const wire::MessageSpec& spec, std::optional<WhenUnchanged> rule);
  void provide(const wire::MessageSpec& spec, Provider provider);
  void provide_fallback(const wire::MessageSpec& spec, Provider provider);

  /// The topics with a new instance, and those with a new value that are followed.
  std::set<wire::MessageId> take_changes();
  void follow(wire::MessageId id);

  bool has(wire::MessageId id) const;
  /// How many instances a topic has. They are numbered in the order of their first values, and are
  /// never removed.
  std::size_t instances(wire::MessageId id) const;
  /// A number that rises with each value that is published.
  std::uint64_t revision(wire::MessageId id, std::size_t instance) const;

  std::optional<service::Packet> newest(wire::MessageId id, std::size_t instance) const;
  /// The value that a stream should send, if any. `sent_revision` is the revision that it last
  /// sent, and is updated.
  std::optional<service::Packet> next(wire::MessageId id, std::size_t instance,
                                      std::uint64_t& sent_revision) const;

  /// From `add` to `remove`, the report sees all that is published.
  void add(HighLatencyReport& report);
  void remove(HighLatencyReport& report);
  /// Returns what the report has gathered, and empties it.
  HighLatencyReport take(HighLatencyReport& report);

 private:
  struct Value {
    std::uint64_t instance;
    service::Packet packet;
    std::uint64_t revision;
  };
  struct Entry {
    /// What makes the topic's value, or null if the published values count.
    const Provider* active_provider() const {
      if (provider) return &provider;
      return fallback && values.empty() ? &fallback : nullptr;
    }

    std::vector<Value> values;
    Provider provider;
    Provider fallback;
    std::optional<WhenUnchanged> rule;
    bool is_followed = false;
  };

  void mark_changed(wire::MessageId id);

  mutable std::mutex mutex_;
  std::map<wire::MessageId, Entry> entries_;
  std::set<wire::MessageId> changes_;
  std::vector<HighLatencyReport*> reports_;
  std::function<void()> notify_;
};

}  // namespace mavloom::node
