#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "service/messaging.hpp"
#include "service/pacing/paced_window.hpp"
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
  // An armed vehicle gets only the lesser number. ArduPilot queues 30 values to be saved. While it
  // is disarmed it waits for room, but in flight it drops the value and reports an internal error.
  static constexpr std::size_t least_in_flight = 8;
  static constexpr std::size_t most_in_flight = 512;

  // A different value, or a refusal, can be a late answer to an earlier request. It is believed
  // only once this many tries have each been answered so.
  static constexpr int objections_believed = 3;

  struct Write {
    std::size_t index;
    Packet packet;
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
    window_.set_most(now() < context->disarmed_until ? most_in_flight : least_in_flight);
    while (const auto index = window_.take_repeat(now())) repeat(*index);
    while (may_start_next() && window_.has_room(now())) start(next_++);
    report({next_ - writes_.size(), wanted_.size()});
    if (writes_.empty()) conclude();
  }

  // A second value for one name waits for the first, since answers carry only the name.
  bool may_start_next() const {
    return next_ < wanted_.size() && !writes_.contains(wanted_[next_].name);
  }

  void start(std::size_t index) {
    const std::string& name = wanted_[index].name;
    const Result<Packet> packet = context->write_request(wanted_[index]);
    if (!packet) {
      return set_verdict(index,
                         failed(FailureKind::bad_request, name + ": " + packet.error().message));
    }
    set_verdict(index, unconfirmed(FailureKind::no_answer,
                                   fmt::format("{} did not confirm {}", to_text(peer()), name)));
    writes_.emplace(name, Write{index, *packet});
    window_.add(index, now());
    send(*packet);
  }

  void repeat(std::size_t index) {
    Write& write = writes_.at(wanted_[index].name);
    const bool is_refused = write.objections >= objections_believed;
    if (is_refused) note_objection(write);
    if (is_refused || window_.time_tried(index, now()) >= host().patience()) {
      window_.drop(index);
      writes_.erase(wanted_[index].name);
      return;
    }
    write.has_objection_to_this_try = false;
    send(write.packet);
  }

  void on_reply(const ParameterReply& reply) override {
    const auto found = writes_.find(reply.name);
    if (found == writes_.end()) return;
    Write& write = found->second;
    last_heard_ = now();
    if (reply.is_in_progress) return window_.postpone(write.index, now());
    if (!reply.refusal && reply.value && is_echo_of(*reply.value, wanted_[write.index].value)) {
      window_.answer(write.index, now());
      set_verdict(write.index, confirmed());
      writes_.erase(found);
      return advance();
    }
    if (reply.refusal) write.refusal = reply.refusal;
    if (reply.value) write.held = reply.value;
    if (!std::exchange(write.has_objection_to_this_try, true)) ++write.objections;
  }

  Instant deadline() const override {
    if (writes_.empty()) return never;
    return std::min(window_.deadline(may_start_next()), last_heard_ + host().patience());
  }

  void on_deadline() override {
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
  std::map<std::string_view, Write> writes_;  // The open ones, by their names in `wanted_`.
  PacedWindow window_{round_trip(), least_in_flight, most_in_flight};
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
