#include "mavloom/service/rate/group.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/autopilot/streams.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/service/rate/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

class GroupRatesTask final : public Task<std::vector<MessageRate>> {
 public:
  GroupRatesTask(Host& host, const RemoteComponent& component, std::vector<wire::MessageId> ids,
                 std::optional<double> hz, Callbacks<std::vector<MessageRate>> callbacks)
      : Task(host, component.peer, {}, std::move(callbacks), "rate group"),
        family_(autopilot::family_of(component.heartbeat.autopilot)),
        ids_(std::move(ids)),
        hz_(hz) {
    if (family_ != autopilot::Family::ardupilot) return;
    std::erase_if(ids_, [&](wire::MessageId id) {
      return autopilot::is_streamed_only_by_others(autopilot::likely_firmware(component.heartbeat),
                                                   dialect::Dialect::builtin().message_name(id));
    });
  }

 private:
  RateClient client() const { return {host(), peer()}; }
  wire::MessageId current() const { return ids_[next_]; }

  void on_start() override { begin_member(); }

  void begin_member() {
    report({next_, ids_.size()});
    if (next_ == ids_.size()) return conclude();
    if (!hz_) return read_member(confirmed());
    adopt(client().set(current(), *hz_,
                       {[this](const Outcome<std::optional<double>>& set) { take_change(set); }}));
  }

  void take_change(const Outcome<std::optional<double>>& set) {
    if (set.value) return end_member(set, set.value);
    if (set) return read_member(unconfirmed(FailureKind::no_answer, set.message));
    // A message that the vehicle lacks is refused just as a rate that is too high is.
    if (set.cause == FailureKind::refused) return read_member(set);
    stop_at(set);
  }

  void read_member(const Completion& change) {
    adopt(client().get(current(),
                       {[this, change](const Outcome<double>& read) { take_rate(change, read); }}));
  }

  void take_rate(const Completion& change, const Outcome<double>& read) {
    if (read.cause == FailureKind::not_found) return skip_member();
    if (!read) return stop_at(change ? Completion(read) : change);
    const bool is_missing = change.cause == FailureKind::refused && read.value == 0 &&
                            autopilot::reports_missing_stream_as_off(family_);
    if (is_missing) return skip_member();
    end_member(change, read.value);
  }

  void skip_member() {
    ++next_;
    begin_member();
  }

  void end_member(const Completion& verdict, std::optional<double> hz) {
    rates_.push_back({current(), hz, verdict});
    skip_member();
  }

  // What went wrong is the link or the request, so the other messages would fare no better.
  void stop_at(Completion verdict) {
    rates_.push_back({current(), std::nullopt, verdict});
    verdict.message =
        fmt::format("{}: {}", dialect::Dialect::builtin().message_name(current()), verdict.message);
    if (const std::size_t left = ids_.size() - next_ - 1; left > 0)
      verdict.message += fmt::format("; {} more not tried", left);
    finish(std::move(verdict), std::move(rates_));
  }

  void conclude() {
    if (rates_.empty()) {
      std::string text = to_text(peer()) + " streams none of these messages";
      const bool is_as_asked = hz_ == 0 || hz_ == RateClient::default_rate;
      return finish(is_as_asked ? confirmed(std::move(text))
                                : failed(FailureKind::not_found, std::move(text)));
    }
    const auto is_wrong = [](const MessageRate& rate) { return !rate.verdict; };
    const auto wrong = std::ranges::find_if(rates_, is_wrong);
    if (wrong == rates_.end()) return finish(confirmed(), std::move(rates_));
    Completion verdict = wrong->verdict;
    verdict.message = fmt::format(
        "{} of {} rates did not take; {}: {}", std::ranges::count_if(rates_, is_wrong),
        rates_.size(), dialect::Dialect::builtin().message_name(wrong->id), verdict.message);
    finish(std::move(verdict), std::move(rates_));
  }

  void on_cancel() override {
    finish(hz_ ? unconfirmed(FailureKind::cancelled, "cancelled, but some rates may have been set")
               : failed(FailureKind::cancelled, "cancelled"),
           std::move(rates_));
  }

  autopilot::Family family_;
  std::vector<wire::MessageId> ids_;
  std::optional<double> hz_;
  std::size_t next_ = 0;
  std::vector<MessageRate> rates_;
};

}  // namespace

Operation RateGroupClient::get(std::vector<wire::MessageId> ids,
                               Callbacks<std::vector<MessageRate>> callbacks) const {
  return host_->start(std::make_unique<GroupRatesTask>(*host_, component_, std::move(ids),
                                                       std::nullopt, std::move(callbacks)));
}

Operation RateGroupClient::set(std::vector<wire::MessageId> ids, double hz,
                               Callbacks<std::vector<MessageRate>> callbacks) const {
  return host_->start(std::make_unique<GroupRatesTask>(*host_, component_, std::move(ids), hz,
                                                       std::move(callbacks)));
}

}  // namespace mavloom::service
