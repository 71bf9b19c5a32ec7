#include <fmt/core.h>

#include "service/messaging.hpp"
#include "service/parameter/codec.hpp"
#include "service/parameter/context.hpp"

namespace mavloom::service {
namespace {

class GetParameterTask final : public ParameterTask<Parameter> {
 public:
  GetParameterTask(const SharedParameterContext& shared, std::string name,
                   Callbacks<Parameter> callbacks, ParameterLane lane)
      : ParameterTask(shared, std::move(callbacks), lane), name_(std::move(name)) {}

 private:
  // No pause is needed: a late answer to a read misleads neither the next read nor, by itself, a
  // write.
  Duration quiet_time() const override { return {}; }

  void begin() override {
    const Result<> checked = check_parameter_name(name_);
    if (!checked) return finish(failed(FailureKind::bad_request, checked.error().message));
    on_deadline();
  }

  // ArduPilot ignores a request for a name that it lacks. Each repeat also asks for the first
  // parameter, whose answers tell that from loss.
  void on_deadline() override {
    const bool is_exhausted = retry.is_exhausted(now());
    constexpr int answers_that_show_absence = 6;  // Each lost probe asks for two more.
    const int lost_probes = probes_ - answered_probes_;
    if (answered_probes_ >= answers_that_show_absence + 2 * lost_probes ||
        (is_exhausted && answered_probes_ > 0)) {
      return finish(failed(
          FailureKind::not_found,
          fmt::format("{} answers for other parameters, but not for {}", to_text(peer()), name_)));
    }
    if (is_exhausted) {
      return finish(failed(FailureKind::no_answer,
                           fmt::format("{} did not answer for {}", to_text(peer()), name_)));
    }
    send(context->read_request(name_));
    if (retry.tries() > 0) {
      send(context->read_request("", 0));
      ++probes_;
      is_probing_ = true;
    }
    // INAV ignores every read, and shows that it has no parameters only when asked for all. A known
    // autopilot would flood the link with them.
    constexpr int probes_before_list = 3;
    if (probes_ == probes_before_list && answered_probes_ == 0 &&
        context->autopilot == msg::MavAutopilot::generic) {
      send(context->list_request());
    }
    retry.sent(now());
  }

  void on_reply(const ParameterReply& reply) override {
    if (is_reading_list_) return;
    if (reply.is_listed && reply.count == 0 && reply.name.empty())
      return finish(failed(FailureKind::unsupported, context->no_parameters_text()));
    if (reply.name != name_) {
      if (reply.is_listed && reply.index == 0 && std::exchange(is_probing_, false))
        ++answered_probes_;
      return;
    }
    if (reply.refusal && reply.refusal->cause == FailureKind::not_found)
      return finish(*reply.refusal);
    if (!reply.is_listed) return;
    retry.answered(now());
    if (!reply.value) {
      return finish(
          failed(FailureKind::bad_reply, name_ + " came with a value that its type cannot have"));
    }
    const bool needs_encoding = reply.value->is_integer() && !context->evidence.is_zero(name_);
    if (context->knows_encoding() || !needs_encoding) return conclude(*reply.value);
    context->options.encoding = context->evidence.proven();
    if (context->knows_encoding()) return conclude_from_evidence(confirmed());
    is_reading_list_ = true;
    adopt(download_decoded_parameters(
        context, {}, {[this](const Completion& list) { conclude_from_evidence(list); }},
        ParameterLane::parents));
  }

  void conclude_from_evidence(const Completion& list) {
    const auto& encoding = context->options.encoding;
    const auto value = encoding ? context->evidence.decode(name_, *encoding) : std::nullopt;
    if (value) return conclude(*value);
    finish(failed(list ? FailureKind::bad_reply : list.cause, context->unknown_encoding_text()));
  }

  void conclude(const ParameterValue& value) {
    const bool may_be_rounded = context->may_be_rounded(value);
    finish(confirmed(may_be_rounded ? name_ + " came as a float, and may be rounded" : ""),
           {name_, value});
  }

  std::string name_;
  int probes_ = 0;
  int answered_probes_ = 0;
  bool is_probing_ = false;
  bool is_reading_list_ = false;
};

class SetParameterTask final : public ParameterTask<Parameter> {
 public:
  SetParameterTask(const SharedParameterContext& shared, Parameter wanted,
                   Callbacks<Parameter> callbacks)
      : ParameterTask(shared, std::move(callbacks), ParameterLane::own),
        wanted_(std::move(wanted)) {}

 private:
  Duration quiet_time() const override {
    return is_writing_ ? 2 * round_trip().timeout() : Duration{};
  }

  void begin() override {
    const Callbacks<Parameter> callbacks{[this](const Outcome<Parameter>& held) { convert(held); }};
    adopt(host().start(std::make_unique<GetParameterTask>(context, wanted_.name, callbacks,
                                                          ParameterLane::parents)));
  }

  void convert(const Outcome<Parameter>& held) {
    if (!held) return finish(held);
    const Result<ParameterValue> value = wanted_.value.as(held.value.value.type());
    if (!value)
      return finish(failed(FailureKind::bad_request, wanted_.name + ": " + value.error().message));
    wanted_.value = *value;
    if (context->knows_encoding() || !value->is_integer()) return write();
    // The encoding is still unknown, and the other integers in the list may show it.
    adopt(download_decoded_parameters(context, {}, {[this](const Completion&) { write(); }},
                                      ParameterLane::parents));
  }

  void write() {
    is_writing_ = true;
    const auto on_done = [this](const Outcome<std::vector<Outcome<Parameter>>>& all) {
      finish(all.value.front(), all.value.front().value);
    };
    adopt(write_parameters(context, {wanted_}, {on_done}, ParameterLane::parents));
  }

  void on_cancel() override {
    if (!is_writing_) return ParameterTask::on_cancel();
    finish(unconfirmed(FailureKind::cancelled,
                       "cancelled, but " + wanted_.name + " may have been set"));
  }

  Parameter wanted_;
  bool is_writing_ = false;
};

}  // namespace

ParameterClient::ParameterClient(Host& host, const RemoteComponent& component,
                                 const ParameterOptions& options)
    : context_(std::make_shared<ParameterContext>(
          ParameterContext{host, component.peer, component.heartbeat.autopilot, options})) {
  context_->note_heartbeat(component.heartbeat, component.last_heard);
}

Operation ParameterClient::get(std::string name, Callbacks<Parameter> callbacks) const {
  return context_->host.start(std::make_unique<GetParameterTask>(
      context_, std::move(name), std::move(callbacks), ParameterLane::own));
}

Operation ParameterClient::set(std::string name, ParameterValue value,
                               Callbacks<Parameter> callbacks) const {
  return context_->host.start(std::make_unique<SetParameterTask>(
      context_, Parameter{std::move(name), std::move(value)}, std::move(callbacks)));
}

Operation ParameterClient::write(std::vector<Parameter> parameters,
                                 Callbacks<std::vector<Outcome<Parameter>>> callbacks) const {
  // The value has an outcome for each parameter even if the write is cancelled before it starts.
  if (callbacks.on_done) {
    callbacks.on_done = [count = parameters.size(),
                         on_done = std::move(callbacks.on_done)](auto all) {
      all.value.resize(count, {static_cast<const Completion&>(all)});
      on_done(std::move(all));
    };
  }
  return write_parameters(context_, std::move(parameters), std::move(callbacks),
                          ParameterLane::own);
}

Operation ParameterClient::download(Callbacks<ParameterList> callbacks, ParameterList known) const {
  return download_decoded_parameters(context_, std::move(known), std::move(callbacks),
                                     ParameterLane::own);
}

}  // namespace mavloom::service
