#include <fmt/core.h>

#include <algorithm>

#include "service/messaging.hpp"
#include "service/parameter/context.hpp"

namespace mavloom::service {
namespace {

// ArduPilot echoes an integer as a real32 when it already has that value as its default.
bool is_echo_of(const ParameterValue& echo, const ParameterValue& written) {
  return echo == written || (echo.type() == ParameterType::real32 && written.is_integer() &&
                             echo.number() == written.number());
}

class WriteParametersTask final : public ParameterTask<std::vector<Outcome<Parameter>>> {
 public:
  WriteParametersTask(const SharedParameterContext& shared, std::vector<Parameter> parameters,
                      Callbacks<std::vector<Outcome<Parameter>>> callbacks, ParameterLane lane)
      : ParameterTask(shared, std::move(callbacks), lane), wanted_(std::move(parameters)) {
    for (const Parameter& parameter : wanted_) {
      results_.push_back(
          {failed(FailureKind::cancelled, parameter.name + " was not sent"), parameter});
    }
  }

 private:
  static constexpr std::size_t window = 8;

  // A different value, or a refusal, can be a late answer to an earlier request. It is believed
  // only once this many tries have each been answered so.
  static constexpr int objections_believed = 3;

  struct Write {
    std::size_t index;
    Packet packet;
    Retry retry;
    int objections = 0;
    bool has_objection_to_this_try = false;
    std::optional<Completion> refusal;
    std::optional<ParameterValue> held;
  };

  void begin() override {
    last_heard_ = now();
    advance();
  }

  void advance() {
    for (; next_ < wanted_.size() && writes_.size() < window; ++next_) {
      if (find(wanted_[next_].name) != writes_.end()) break;
      const Result<Packet> packet = context->write_request(wanted_[next_]);
      if (!packet) {
        set_verdict(next_, failed(FailureKind::bad_request,
                                  wanted_[next_].name + ": " + packet.error().message));
        continue;
      }
      set_verdict(next_, unconfirmed(FailureKind::no_answer,
                                     fmt::format("{} did not confirm {}", to_text(peer()),
                                                 wanted_[next_].name)));
      writes_.push_back({next_, *packet, make_retry()});
      transmit(writes_.back());
    }
    report({next_ - writes_.size(), wanted_.size()});
    if (writes_.empty()) conclude();
  }

  void transmit(Write& write) {
    send(write.packet);
    write.retry.sent(now());
    write.has_objection_to_this_try = false;
  }

  std::vector<Write>::iterator find(const std::string& name) {
    return std::ranges::find_if(
        writes_, [&](const Write& write) { return wanted_[write.index].name == name; });
  }

  void on_reply(const ParameterReply& reply) override {
    const auto write = find(reply.name);
    if (write == writes_.end()) return;
    last_heard_ = now();
    if (reply.is_in_progress) return write->retry.progressed(now());
    if (!reply.refusal && reply.value && is_echo_of(*reply.value, wanted_[write->index].value)) {
      write->retry.answered(now());
      set_verdict(write->index, confirmed());
      writes_.erase(write);
      return advance();
    }
    if (reply.refusal) write->refusal = reply.refusal;
    if (reply.value) write->held = reply.value;
    if (!std::exchange(write->has_objection_to_this_try, true)) ++write->objections;
  }

  Instant deadline() const override {
    Instant next = never;
    for (const Write& write : writes_) next = std::min(next, write.retry.deadline());
    return next;
  }

  void on_deadline() override {
    for (auto write = writes_.begin(); write != writes_.end();) {
      if (write->retry.deadline() > now()) {
        ++write;
      } else if (write->objections < objections_believed && !write->retry.is_exhausted(now())) {
        transmit(*write++);
      } else {
        if (write->objections >= objections_believed) note_objection(*write);
        write = writes_.erase(write);
      }
    }
    if (now() >= last_heard_ + host().patience()) return conclude();
    advance();
  }

  void note_objection(const Write& write) {
    const auto& [name, wanted] = wanted_[write.index];
    const std::string held = write.held ? write.held->to_text() : "something unreadable";
    set_verdict(write.index, write.refusal.value_or(failed(
                                 FailureKind::mismatch,
                                 fmt::format("{} holds {} = {} instead of {}", to_text(peer()),
                                             name, held, wanted.to_text()))));
    if (write.held) results_[write.index].value.value = *write.held;
  }

  void set_verdict(std::size_t index, Completion verdict) {
    static_cast<Completion&>(results_[index]) = std::move(verdict);
  }

  void on_cancel() override { conclude(FailureKind::cancelled); }

  void conclude(std::optional<FailureKind> cause = {}) {
    Completion verdict = confirmed();
    std::size_t taken = 0;
    for (const Completion& result : results_) {
      if (result) ++taken;
      if (!result && (verdict || result.status == Status::unconfirmed)) verdict = result;
    }
    if (!verdict) {
      verdict.cause = cause.value_or(verdict.cause);
      verdict.message =
          fmt::format("only {} of {} parameters are confirmed", taken, results_.size());
    }
    finish(std::move(verdict), std::move(results_));
  }

  std::vector<Parameter> wanted_;
  std::vector<Outcome<Parameter>> results_;
  std::vector<Write> writes_;
  std::size_t next_ = 0;
  Instant last_heard_{};
};

}  // namespace

Operation write_parameters(const SharedParameterContext& context, std::vector<Parameter> parameters,
                           Callbacks<std::vector<Outcome<Parameter>>> callbacks,
                           ParameterLane lane) {
  return context->host.start(std::make_unique<WriteParametersTask>(context, std::move(parameters),
                                                                   std::move(callbacks), lane));
}

}  // namespace mavloom::service
