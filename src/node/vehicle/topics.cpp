#include "node/vehicle/topics.hpp"

#include <algorithm>

#include "mavloom/autopilot/message_use.hpp"
#include "mavloom/wire/pack.hpp"
#include "node/vehicle/high_latency.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {

bool Publisher::publish(const wire::MessageSpec& spec, wire::Bytes payload) const {
  return topics_ && topics_->publish(spec, payload);
}

void Topics::on_change(std::function<void()> notify) {
  const std::lock_guard lock(mutex_);
  notify_ = std::move(notify);
  if (notify_) return;
  for (auto& [id, entry] : entries_) entry.provider = entry.fallback = nullptr;
}

bool Topics::publish(const wire::MessageSpec& spec, wire::Bytes payload) {
  const wire::FrameBuffer packed = wire::pack({}, spec, payload);
  if (packed.empty()) return false;
  const Value value{schedule::instance_of(packed.frame()), {spec, payload}, 1};

  const std::lock_guard lock(mutex_);
  if (!notify_) return false;
  Entry& entry = entries_[spec.id];
  const auto old = std::ranges::find(entry.values, value.instance, &Value::instance);
  if (old != entry.values.end()) {
    old->packet = value.packet;
    ++old->revision;
    if (entry.is_followed) mark_changed(spec.id);
  } else if (entry.values.size() < max_topic_instances) {
    entry.values.push_back(value);
    mark_changed(spec.id);
  } else {
    return false;
  }
  for (HighLatencyReport* report : reports_) report->gather(packed.frame());
  return true;
}

void Topics::declare(const wire::MessageSpec& spec, std::optional<WhenUnchanged> rule) {
  const std::lock_guard lock(mutex_);
  entries_[spec.id].rule = rule;
}

void Topics::provide(const wire::MessageSpec& spec, Provider provider) {
  const std::lock_guard lock(mutex_);
  entries_[spec.id].provider = std::move(provider);
  mark_changed(spec.id);
}

void Topics::provide_fallback(const wire::MessageSpec& spec, Provider provider) {
  const std::lock_guard lock(mutex_);
  entries_[spec.id].fallback = std::move(provider);
  mark_changed(spec.id);
}

void Topics::mark_changed(wire::MessageId id) {
  if (changes_.empty()) notify_();
  changes_.insert(id);
}

std::set<wire::MessageId> Topics::take_changes() {
  const std::lock_guard lock(mutex_);
  return std::exchange(changes_, {});
}

void Topics::follow(wire::MessageId id) {
  const std::lock_guard lock(mutex_);
  entries_[id].is_followed = true;
}

bool Topics::has(wire::MessageId id) const {
  const std::lock_guard lock(mutex_);
  return entries_.contains(id);
}

std::size_t Topics::instances(wire::MessageId id) const {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return 0;
  return entry->second.active_provider() != nullptr ? 1 : entry->second.values.size();
}

std::uint64_t Topics::revision(wire::MessageId id, std::size_t instance) const {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(id);
  if (entry == entries_.end() || instance >= entry->second.values.size()) return 0;
  return entry->second.values[instance].revision;
}

std::optional<service::Packet> Topics::newest(wire::MessageId id, std::size_t instance) const {
  std::uint64_t none = 0;
  return next(id, instance, none);
}

std::optional<service::Packet> Topics::next(wire::MessageId id, std::size_t instance,
                                            std::uint64_t& sent_revision) const {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  if (const Provider* provider = entry.active_provider()) {
    lock.unlock();  // Only this thread sets a provider, and the provider may publish.
    return instance == 0 ? (*provider)() : std::nullopt;
  }
  if (instance >= entry.values.size()) return std::nullopt;
  const Value& value = entry.values[instance];
  const bool is_unchanged = std::exchange(sent_revision, value.revision) == value.revision;
  const bool is_skipped =
      entry.rule ? entry.rule == WhenUnchanged::skip : autopilot::is_flown_by(value.packet.spec());
  if (is_unchanged && is_skipped) return std::nullopt;
  return value.packet;
}

void Topics::add(HighLatencyReport& report) {
  const std::lock_guard lock(mutex_);
  reports_.push_back(&report);
}

void Topics::remove(HighLatencyReport& report) {
  const std::lock_guard lock(mutex_);
  std::erase(reports_, &report);
}

HighLatencyReport Topics::take(HighLatencyReport& report) {
  const std::lock_guard lock(mutex_);
  return std::exchange(report, {});
}

}  // namespace mavloom::node
