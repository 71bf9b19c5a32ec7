#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_erase.hpp"
#include "mavloom/messages/log_request_end.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/logs/common.hpp"

namespace mavloom::service {
namespace {

using LogList = std::vector<autopilot::ListedLog>;

// PX4 does not answer when it has no logs, and this class tells that from a lossy link. Each
// request for the list goes with a TIMESYNC, whose answers measure how often a request and its
// answer get through.
class EmptyListEvidence {
 public:
  msg::Timesync probe(Instant now) {
    ++sent_;
    const std::int64_t stamp = now.time_since_epoch().count();
    unanswered_.insert(stamp);
    return {0, stamp};
  }

  bool take(const msg::Timesync& reply) {
    return reply.tc1 != 0 && unanswered_.erase(reply.ts1) > 0;
  }

  /// A router may filter TIMESYNC. If that has never been answered, this gives a harmless command
  /// to send too.
  std::optional<msg::CommandLong> second_probe() {
    if (sent_ < 3 || std::ssize(unanswered_) < sent_) return std::nullopt;
    ++commands_sent_;
    return msg::CommandLong{.command = probing_command, .param1 = 1};
  }

  bool take(const msg::CommandAck& ack) {
    const bool is_awaited = ack.command == probing_command && acks_ < commands_sent_;
    acks_ += is_awaited ? 1 : 0;
    return is_awaited;
  }

  /// Whether it is all but impossible that loss took every answer to the requests for the list.
  bool is_conclusive() const {
    constexpr double accepted_chance = 1e-9;
    const auto lost = std::min<std::ptrdiff_t>(std::ssize(unanswered_), sent_ - acks_);
    const double loss = static_cast<double>(lost + 1) / (sent_ + 2);
    return std::pow(loss, sent_) < accepted_chance;
  }

  bool is_hopeless() const { return sent_ >= max_probes; }

 private:
  static constexpr int max_probes = 100;
  static constexpr msg::MavCmd probing_command = msg::MavCmd::request_autopilot_capabilities;

  int sent_ = 0;
  int commands_sent_ = 0;
  int acks_ = 0;
  std::set<std::int64_t> unanswered_;
};

class LogListTask final : public Task<LogList> {
 public:
  LogListTask(Host& host, const Peer& vehicle, Callbacks<LogList> callbacks, std::string lane,
              std::function<void()> before_each_request = {})
      : Task(host, vehicle, ids_of<msg::LogEntry, msg::Heartbeat, msg::Timesync, msg::CommandAck>(),
             std::move(callbacks), std::move(lane)),
        retry_(make_retry(std::chrono::milliseconds(500))),
        before_each_request_(std::move(before_each_request)) {}

 private:
  void on_start() override { ask(); }

  void ask() {
    if (before_each_request_) before_each_request_();
    send(addressed(msg::LogRequestList{.start = first_missing(), .end = UINT16_MAX}, peer()));
    if (may_have_no_logs()) {
      send(addressed(evidence_.probe(now()), peer()));
      if (const auto command = evidence_.second_probe()) send(addressed(*command, peer()));
    }
    retry_.sent(now());
  }

  bool may_have_no_logs() const { return traits_.is_silent_without_logs && logs_.empty(); }

  // The result is never beyond the last id, from where ArduPilot would list 65,000 logs that do not
  // exist.
  std::uint16_t first_missing() const {
    const bool counts_from_zero = logs_.contains(0);
    if (!counts_from_zero && !logs_.contains(count_)) return 0;
    std::uint16_t id = counts_from_zero ? 0 : 1;
    while (logs_.contains(id)) ++id;
    return id;
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
      traits_ = autopilot::log_traits(autopilot::family_of(heartbeat->autopilot));
    }
    if (const auto sync = frame.as<msg::Timesync>(); sync && evidence_.take(*sync)) {
      round_trip().measure(now() - Instant(Duration(sync->ts1)));
      retry_.progressed(now());
    }
    if (const auto ack = frame.as<msg::CommandAck>(); ack && evidence_.take(*ack)) {
      retry_.answered(now());
      retry_.progressed(now());
    }
    const auto entry = frame.as<msg::LogEntry>();
    if (!entry) return;
    if (std::exchange(count_, entry->num_logs) != entry->num_logs) logs_.clear();
    if (count_ > 0 &&
        logs_
            .emplace(entry->id, autopilot::ListedLog{entry->id, entry->size, entry->time_utc,
                                                     entry->id == entry->num_logs})
            .second) {
      retry_.progressed(now());
      report({logs_.size(), count_});
    }
    if (logs_.size() < count_) return;
    LogList logs;
    for (const auto& [id, log] : logs_) logs.push_back(log);
    autopilot::sort_oldest_first(logs);
    finish(confirmed(), std::move(logs));
  }

  Instant deadline() const override { return retry_.deadline(); }

  void on_deadline() override {
    if (may_have_no_logs() && evidence_.is_conclusive()) {
      return finish(confirmed(
          to_text(peer()) + " answers other requests and lists nothing, as PX4 does without logs"));
    }
    if (retry_.is_exhausted(now()) || (may_have_no_logs() && evidence_.is_hopeless())) {
      return finish(no_answer_about_logs(peer(), !traits_.is_silent_without_logs));
    }
    if (logs_.empty() && retry_.tries() >= tries_before_ending_transfer)
      send(addressed(msg::LogRequestEnd{}, peer()));
    ask();
  }

  Retry retry_;
  std::function<void()> before_each_request_;
  autopilot::LogTraits traits_;
  EmptyListEvidence evidence_;
  std::uint16_t count_ = 0;
  std::map<std::uint16_t, autopilot::ListedLog> logs_;
};

// LOG_ERASE has no reply, so this task compares listings from before and after it.
class LogEraseTask final : public Task<> {
 public:
  LogEraseTask(Host& host, const Peer& vehicle, Callbacks<> callbacks, bool force)
      : Task(host, vehicle, ids_of<msg::Heartbeat>(), std::move(callbacks), logs_lane),
        force_(force) {}

 private:
  static constexpr int max_rounds = 4;
  static constexpr Duration listing_period = std::chrono::seconds(1);
  static constexpr Duration longest_erasing = std::chrono::seconds(60);

  // A server that sends no heartbeat for this long is taken to be no autopilot.
  static constexpr Duration longest_heartbeat_wait = std::chrono::seconds(10);

  void on_start() override { list_at_ = now() + longest_heartbeat_wait; }
  Instant deadline() const override { return list_at_; }
  void on_deadline() override { list(); }

  // The armed state is checked here, since PX4 erases in flight too, even the log that it is
  // writing.
  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    const auto heartbeat = frame.as<msg::Heartbeat>();
    if (!heartbeat) return;
    if (is_armed(*heartbeat) && !force_) {
      return stop(
          failed(FailureKind::refused,
                 to_text(peer()) + " is armed: disarm it before erasing its logs, or force it"));
    }
    traits_ = autopilot::log_traits(autopilot::family_of(heartbeat->autopilot));
    if (!has_listed_) list();
  }

  void list(std::function<void()> before_each_request = {}) {
    list_at_ = never;
    has_listed_ = true;
    Callbacks<LogList> then{[this](const Outcome<LogList>& listed) { review(listed); }};
    adopt(host().start(std::make_unique<LogListTask>(host(), peer(), std::move(then), "",
                                                     std::move(before_each_request))));
  }

  // PX4 is also silent when its card is too full to hold the list, so an empty listing does not
  // prove that there are no logs. LOG_ERASE is sent with each request for the list, so the evidence
  // that one of those arrived holds for it too.
  void erase_unlisted() {
    list([this] {
      send(addressed(msg::LogErase{}, peer()));
      asked_at_ = now();
      rounds_ = 1;
    });
  }

  void review(const Outcome<LogList>& listed) {
    if (!listed) return stop(listed);
    const LogList& logs = listed.value;
    if (logs.empty() && rounds_ == 0 && traits_.is_silent_without_logs) return erase_unlisted();
    if (logs.empty()) return finish(confirmed(listed.message));
    if (before_.empty()) before_ = logs;
    if (logs.size() == 1 && logs[0].size > 0 && is_new(logs[0])) {
      return finish(confirmed("the vehicle has begun a new log"));
    }
    if (has_begun(logs)) {
      if (now() - asked_at_ > longest_erasing) {
        return finish(unconfirmed(FailureKind::mismatch, "erasing began, but " + remainder(logs)));
      }
    } else if (rounds_ == 0 || now() - asked_at_ >= listing_period * (1 << rounds_)) {
      if (rounds_ == max_rounds) return finish(refusal(logs));
      ask();
    }
    list_at_ = now() + listing_period;
    reschedule();
  }

  // ArduPilot starts erasing again at each request, so the pause between rounds doubles. Each round
  // sends two copies, in case one is lost.
  void ask() {
    for (int copy = 0; copy < 2; ++copy) send(addressed(msg::LogErase{}, peer()));
    asked_at_ = now();
    ++rounds_;
  }

  // Until it has finished, ArduPilot lists erased logs as empty.
  bool has_begun(const LogList& logs) const {
    const auto has_content = [](const autopilot::ListedLog& log) { return log.size > 0; };
    return std::ranges::count_if(logs, has_content) < std::ranges::count_if(before_, has_content);
  }

  std::string remainder(const LogList& logs) const {
    return fmt::format("{} still lists {} of its {} logs", to_text(peer()), logs.size(),
                       before_.size());
  }

  Completion refusal(const LogList& logs) const {
    if (logs.size() == 1 && logs[0].size != before_.back().size) {
      return unconfirmed(FailureKind::mismatch, "one log remains, which may be a new one");
    }
    return failed(FailureKind::refused, remainder(logs));
  }

  // A log is new if it matches no old one, and is too small to be the last old one grown.
  bool is_new(const autopilot::ListedLog& log) const {
    const auto is_same = [&](const autopilot::ListedLog& old) {
      return old.size == log.size && old.time == log.time;
    };
    const autopilot::ListedLog& last = before_.back();
    return std::none_of(before_.begin(), before_.end(), is_same) && log.size < last.size;
  }

  void on_cancel() override { stop(failed(FailureKind::cancelled, "cancelled")); }

  void stop(const Completion& verdict) {
    if (rounds_ == 0) return finish(verdict);
    finish(unconfirmed(verdict.cause, "the logs may have been erased: " + verdict.message));
  }

  bool force_;
  bool has_listed_ = false;
  autopilot::LogTraits traits_;
  LogList before_;
  int rounds_ = 0;
  Instant asked_at_{};
  Instant list_at_ = never;
};

}  // namespace

Operation LogClient::list(Callbacks<LogList> callbacks) const {
  return host_->start(
      std::make_unique<LogListTask>(*host_, vehicle_, std::move(callbacks), logs_lane));
}

Operation LogClient::erase(Callbacks<> callbacks, bool force) const {
  return host_->start(
      std::make_unique<LogEraseTask>(*host_, vehicle_, std::move(callbacks), force));
}

}  // namespace mavloom::service
