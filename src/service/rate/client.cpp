#include "mavloom/service/rate/client.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "mavloom/messages/message_interval.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

constexpr double microseconds_per_s = 1e6;

class GetRateTask final : public Task<double> {
 public:
  GetRateTask(Host& host, const Peer& peer, wire::MessageId id, Callbacks<double> callbacks)
      : Task(host, peer, {}, std::move(callbacks)), id_(id) {}

 private:
  void on_start() override {
    const auto is_ours = [id = id_](wire::Frame frame) {
      const auto interval = frame.as<msg::MessageInterval>();
      return interval && interval->message_id == id;
    };
    adopt(CommandClient(host(), peer())
              .ask({msg::MavCmd::get_message_interval, {static_cast<double>(id_)}},
                   {msg::MessageInterval::message_spec.id, is_ours},
                   {[this](const Outcome<wire::FrameBuffer>& reply) { take(reply); }}));
  }

  void take(const Outcome<wire::FrameBuffer>& reply) {
    if (!reply) return finish(reply);
    const std::int32_t interval = reply.value.frame().as<msg::MessageInterval>()->interval_us;
    if (interval != 0) return finish(confirmed(), interval < 0 ? 0 : microseconds_per_s / interval);
    finish(failed(FailureKind::not_found, to_text(peer()) + " does not stream this message"));
  }

  wire::MessageId id_;
};

class SetRateTask final : public Task<std::optional<double>> {
 public:
  SetRateTask(Host& host, const Peer& peer, wire::MessageId id, double hz,
              Callbacks<std::optional<double>> callbacks)
      : Task(host, peer, {}, std::move(callbacks), "rate"), id_(id), hz_(hz) {}

 private:
  void on_start() override {
    double interval = hz_ == 0 ? -1 : 0;
    if (hz_ > 0) interval = std::round(microseconds_per_s / hz_);
    const bool fits = interval >= 1 && interval <= std::numeric_limits<std::int32_t>::max();
    if (!fits && hz_ != 0 && hz_ != RateClient::default_rate) {
      return finish(
          failed(FailureKind::bad_request, fmt::format("{} Hz cannot be asked for", hz_)));
    }
    const Command command{msg::MavCmd::set_message_interval, {static_cast<double>(id_), interval}};
    adopt(CommandClient(host(), peer()).send(command, {[this](const Completion& ack) {
                                               if (ack.status == Status::failed) return finish(ack);
                                               adopt(RateClient(host(), peer())
                                                         .get(id_,
                                                              {[this,
                                                                ack](const Outcome<double>& read) {
                                                                judge(ack, read);
                                                              }}));
                                             }}));
  }

  void judge(const Completion& ack, const Outcome<double>& read) {
    // PX4 gives a stream that was switched off twice as "not available".
    if (hz_ == 0 && ack && read.cause == FailureKind::not_found) return finish(confirmed(), 0);
    if (!read)
      return finish(ack ? confirmed("accepted, but the rate could not be read back") : ack);
    if (hz_ == RateClient::default_rate) return finish(ack, read.value);
    if (is_near(read.value)) return finish(confirmed(), read.value);
    finish(failed(FailureKind::mismatch, fmt::format("{} chose {:.4g} Hz instead of {:.4g} Hz",
                                                     to_text(peer()), read.value, hz_)),
           read.value);
  }

  bool is_near(double hz) const {
    if (hz == 0 || hz_ == 0) return hz == hz_;
    constexpr double rounding_s = 0.001;
    constexpr double relative_tolerance = 0.01;
    return std::abs(1 / hz - 1 / hz_) <= std::max(rounding_s, relative_tolerance / hz_);
  }

  void on_cancel() override {
    finish(unconfirmed(FailureKind::cancelled, "cancelled, but the rate may have been set"));
  }

  wire::MessageId id_;
  double hz_;
};

class MeasureRatesTask final : public Task<std::map<wire::MessageId, double>> {
 public:
  MeasureRatesTask(Host& host, const Peer& peer, const std::vector<wire::MessageId>& ids,
                   Duration duration, Callbacks<std::map<wire::MessageId, double>> callbacks)
      : Task(host, peer, ids, std::move(callbacks)), duration_(std::max(duration, Duration(1))) {
    for (const wire::MessageId id : ids) rates_[id] = 0;
  }

 private:
  void on_start() override { end_ = later(now(), duration_); }
  void on_frame(wire::Frame frame, const Peer& /*from*/) override { ++rates_[frame.id()]; }
  Instant deadline() const override { return end_; }
  void on_deadline() override {
    for (auto& [id, count] : rates_) count /= to_seconds(duration_);
    finish(confirmed(), std::move(rates_));
  }

  Duration duration_;
  Instant end_ = never;
  std::map<wire::MessageId, double> rates_;
};

}  // namespace

Operation RateClient::get(wire::MessageId id, Callbacks<double> callbacks) const {
  return host_->start(std::make_unique<GetRateTask>(*host_, peer_, id, std::move(callbacks)));
}

Operation RateClient::set(wire::MessageId id, double hz,
                          Callbacks<std::optional<double>> callbacks) const {
  return host_->start(std::make_unique<SetRateTask>(*host_, peer_, id, hz, std::move(callbacks)));
}

Operation RateClient::measure(const std::vector<wire::MessageId>& ids, Duration duration,
                              Callbacks<std::map<wire::MessageId, double>> callbacks) const {
  return host_->start(
      std::make_unique<MeasureRatesTask>(*host_, peer_, ids, duration, std::move(callbacks)));
}

}  // namespace mavloom::service
